"""Progress and notices, as records on the `dimbound` logger.

Each function takes the parts of a `Message`, so that the CLI can render parameters as flags.
"""

import logging

from dimbound.messages import Message, MessagePart

logger = logging.getLogger("dimbound")


def log_progress(*parts: MessagePart) -> None:
    """Log `parts` at DEBUG, as a progress line that the next one replaces."""
    logger.debug(Message(*parts), stacklevel=2)


def log_info(*parts: MessagePart) -> None:
    """Log `parts` at INFO, as a notice that stays on the screen."""
    logger.info(Message(*parts), stacklevel=2)


def log_warning(*parts: MessagePart) -> None:
    """Log `parts` at WARNING."""
    logger.warning(Message(*parts), stacklevel=2)
