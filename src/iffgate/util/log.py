"""The logger `iffgate`. A plain check logs nothing, so `logging` loads at the first message."""

import sys
from typing import TYPE_CHECKING

from iffgate.util.text import log_safe

if TYPE_CHECKING:
    import logging


def inert(message: str) -> str:
    """Returns the message on one line that can drive no terminal and no CI service."""
    return log_safe(message.replace("\n", " "))


class _Log:
    _terminal_level = ""
    """Set while the terminal's handler is asked for and not yet in place."""

    def print_to_terminal(self, level: str) -> None:
        """Sends later messages from this level up to standard error, and not to the calling program's handlers."""
        self._terminal_level = level
        if "logging" in sys.modules:
            self._logger()

    def _logger(self) -> "logging.Logger":
        import logging

        logger = logging.getLogger("iffgate")
        if self._terminal_level:
            logger.handlers, logger.propagate = [_terminal_handler()], False
            logger.setLevel(self._terminal_level)
            self._terminal_level = ""
        return logger

    def debug(self, message: str, *values: object, exc_info: BaseException | bool | None = None) -> None:
        self._logger().debug(message, *values, exc_info=exc_info)

    def info(self, message: str, *values: object) -> None:
        self._logger().info(message, *values)

    def warning(self, message: str, *values: object) -> None:
        self._logger().warning(message, *values)


def _terminal_handler() -> "logging.Handler":
    import logging

    class Plain(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            prefix = "iffgate: warning: " if record.levelno >= logging.WARNING else "iffgate: "
            trace = f"\n{log_safe(self.formatException(record.exc_info))}" if record.exc_info else ""
            return prefix + inert(record.getMessage()) + trace

    handler = logging.StreamHandler()
    handler.setFormatter(Plain())
    return handler


log = _Log()
