"""Rendering of the Jinja templates in this directory."""

import base64
import io
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from dimbound.formatting import escape_control_characters, format_count, format_megabytes
from dimbound.reports.plotting import render_figure


def render_template(name: str, **variables: object) -> str:
    """Return the template file `name`, rendered with `variables`.

    Strings are HTML-escaped, with their control characters made visible. A `Figure` becomes a data URL.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=_finalize_value,
        undefined=jinja2.StrictUndefined,
    )
    template = environment.get_template(name)
    return template.render(variables, format_count=format_count, format_megabytes=format_megabytes)


def render_svg(figure: Figure) -> str:
    """Return `figure` as an SVG document, without metadata."""
    buffer = io.StringIO()
    render_figure(figure, buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return buffer.getvalue()


def _finalize_value(value: object) -> object:
    """Convert the `value` of a template expression before Jinja escapes it."""
    if isinstance(value, Figure):
        return f"data:image/svg+xml;base64,{base64.b64encode(render_svg(value).encode()).decode()}"
    # The exact type excludes Markup, the already escaped output of a macro, whose newlines must remain.
    return escape_control_characters(value) if type(value) is str else value
