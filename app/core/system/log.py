"""The diagnostic log, which a person can attach to a bug report.

The log never holds conversation text, queries or secrets. To keep it so, a message is a fixed sentence, its details are
numbers, and an error is written as its type and traceback, without its message.
"""

import sys
import threading
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, LiteralString

from app.core.errors import UserError

if TYPE_CHECKING:
    import logging

# The log file and this process's name in it. Until `start`, nothing is logged.
_destination: tuple[Path, str] | None = None


def start(path: Path, process_name: LiteralString) -> None:
    """Log to `path` from now on. The file is only created when there is something to write."""
    global _destination
    _destination = (path, process_name)


def info(message: LiteralString, **numbers: float) -> None:
    """Log a fixed sentence, followed by the `numbers` as `name=value`."""
    if logger := _logger():
        details = "".join(f" {name}={value}" for name, value in numbers.items())
        logger.info("%s%s", message, details)


def failure(message: LiteralString, error: BaseException) -> None:
    """Log an error with its traceback. A plain `UserError` is an ordinary refusal of bad input, and is left out."""
    if type(error) is UserError:
        return
    if logger := _logger():
        logger.error("%s", message, exc_info=error)


def log_uncaught_errors() -> None:
    """Log uncaught errors as well as printing them. This is for processes that survive one, as in a Qt slot."""
    print_error = sys.excepthook
    print_thread_error = threading.excepthook

    def on_error(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        failure("Uncaught error", error)
        print_error(kind, error, traceback)

    def on_thread_error(arguments: threading.ExceptHookArgs) -> None:
        if arguments.exc_value:
            failure("Uncaught error in a thread", arguments.exc_value)
        print_thread_error(arguments)

    sys.excepthook = on_error
    threading.excepthook = on_thread_error


def _logger() -> "logging.Logger | None":
    if not _destination:
        return None
    from app.core.system.log_file import logger_for  # `logging` is slow to import, and most commands log nothing

    return logger_for(*_destination)
