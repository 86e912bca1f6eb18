"""The public result of `bound`, which adds a plot and notebook display.

`reports` is imported on first use, because matplotlib takes longer to import than many commands take to run.
"""

from typing import TYPE_CHECKING

from dimbound.bounds.result import BoundResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Bound(BoundResult):
    """A lower bound on the dimension, with its evidence. `BoundResult` documents the attributes."""

    def plot(self) -> "Figure":
        """Return a figure of the bound against the min count."""
        from dimbound.reports.notebook import plot_bound

        return plot_bound(self)

    def _repr_html_(self) -> str:
        from dimbound.reports.notebook import render_bound_html

        return render_bound_html(self)
