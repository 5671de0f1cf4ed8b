"""Writes the diagnostic log: one small rotating file that all of the user's processes share."""

import logging
import os
import platform
import traceback
from contextlib import suppress
from functools import cache
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path, PurePath
from typing import Any

from app import __version__
from app.core.system.files import make_private_folder

# With one older file beside it, the log takes at most about twice this.
MAX_FILE_BYTES = 256_000


@cache
def logger_for(path: Path, process_name: str) -> logging.Logger:
    # Made outside logging's tree of loggers, so that no library's records reach the file: those may quote a request.
    logger = logging.Logger("memory-calendar")
    handler = _SharedFileHandler(path, maxBytes=MAX_FILE_BYTES, backupCount=1, encoding="utf-8", delay=True)
    origin = f"{process_name}[%(process)d] {__version__}"
    handler.setFormatter(_PrivateFormatter(f"%(asctime)s %(levelname)s {origin}: %(message)s"))
    logger.addHandler(handler)
    return logger


class _SharedFileHandler(RotatingFileHandler):
    """Keeps the file closed between records, so that any process can rotate it. Windows cannot rename an open file."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        stream = self.stream
        self.stream = None
        if stream:
            with suppress(OSError):
                stream.close()

    def doRollover(self) -> None:
        with suppress(OSError):  # another process has the file open just now; a later record will rotate it
            super().doRollover()

    def handleError(self, record: logging.LogRecord) -> None:
        """Drop the record. A log that cannot be written, as on a full disk, must not add to the trouble."""

    def _open(self) -> TextIOWrapper:
        make_private_folder(Path(self.baseFilename).parent)
        return super()._open()


class _PrivateFormatter(logging.Formatter):
    """Writes tracebacks without the errors' messages, which may quote what the person said or searched for."""

    def formatException(self, exc_info: Any) -> str:
        lines = [f"  Python {platform.python_version()} on {platform.system()} {platform.release()}"]
        for error in _with_causes(exc_info[1]):
            lines.append(f"  {_error_name(error)}")
            for frame in traceback.extract_tb(error.__traceback__):
                lines.append(f"    {_short_path(frame.filename)}:{frame.lineno} in {frame.name}")
        return "\n".join(lines)


def _with_causes(error: BaseException | None) -> list[BaseException]:
    """The error, then the one that it was raised from, and so on."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _error_name(error: BaseException) -> str:
    name = type(error).__qualname__
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{name}: {os.strerror(error.errno)}"
    if sqlite_code := getattr(error, "sqlite_errorname", None):
        return f"{name}: {sqlite_code}"
    return name


def _short_path(filename: str) -> str:
    """A source file with its folder. The whole path would reveal the person's user name."""
    return "/".join(PurePath(filename).parts[-2:])
