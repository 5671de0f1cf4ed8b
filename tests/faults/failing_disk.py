"""Makes the system's file functions fail for the paths in one folder."""

import builtins
import errno
import io
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

# Every file is written under a temporary name and then renamed, or else opened with `os.open` to be appended to.
_WRITING = [(os, "replace"), (os, "mkdir")]
_READING = [(builtins, "open"), (io, "open"), (os, "open")]
_LISTING = [(os, "scandir"), (os, "listdir")]
_LOOKING = [(os, "stat"), (os, "lstat")]


def full(folder):
    """Nothing can be written."""
    return _failing(folder, errno.ENOSPC, _WRITING, appending=True)


def unreadable(path):
    """Files can be listed, but not opened."""
    return _failing(path, errno.EIO, _READING)


def unlistable(folder):
    """Only the status of a file can be read."""
    return _failing(folder, errno.EIO, _WRITING + _READING + _LISTING)


def down(folder):
    """Everything fails, as on a share whose server is gone."""
    return _failing(folder, errno.ESTALE, _WRITING + _READING + _LISTING + _LOOKING)


@contextmanager
def _failing(folder, code, functions, appending=False):
    """Yield the system's description of the error."""

    def check(path):
        if isinstance(path, str | Path) and Path(path).is_relative_to(folder):
            raise OSError(code, os.strerror(code), str(path))

    def checked(function):
        def call(path=".", *arguments, **options):
            check(path)
            return function(path, *arguments, **options)

        return call

    real_open = os.open

    def open_unless_appending(path, flags, *arguments, **options):
        if flags & os.O_APPEND:
            check(path)
        return real_open(path, flags, *arguments, **options)

    with pytest.MonkeyPatch.context() as patched:
        for module, name in functions:
            patched.setattr(module, name, checked(getattr(module, name)))
        if appending:
            patched.setattr(os, "open", open_unless_appending)
        yield os.strerror(code)
