"""What goes wrong, in words for the user."""

import re

from msgspec import Struct


class UserError(Exception):
    """Stops an operation. The message is one line that names the cause and the remedy."""


class Problem(Struct, frozen=True, omit_defaults=True):
    """Something that needs attention but stops nothing else."""

    path: str
    reason: str
    remedy: str = ""


def describe(error: BaseException) -> str:
    """One line about any error, for a front to show in place of a traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        if error.filename:
            return f"{error.filename}: {error.strerror}"
        return error.strerror
    description = f"{type(error).__name__}: {error}"
    return " ".join(description.split())


def is_text(text: str) -> bool:
    """False for a file name or an argument with bytes that the system's encoding could not decode."""
    # Python represents such bytes as surrogates.
    return text.isascii() or not re.search("[\ud800-\udfff]", text)
