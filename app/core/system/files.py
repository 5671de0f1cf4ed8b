"""Writing files so that a crash or a full disk leaves the old one whole."""

import errno
import os
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from app.core.i18n import _
from app.core.system import platform

TEMPORARY_SUFFIX = ".mc-tmp"
# The coarsest resolution of modification times on any file system, which is that of FAT.
COARSEST_TIME_NS = 2 * 10**9


def unwritable(folder: Path) -> OSError:
    """The error to raise when a library fails to write and does not pass on the system's own error."""
    return OSError(errno.EIO, _("Cannot write here. Check that the disk has room and is not read-only."), str(folder))


def is_error_within(error: OSError, folder: Path) -> bool:
    """Whether the error names this folder or a file in it."""
    return isinstance(error.filename, str | Path) and Path(error.filename).is_relative_to(folder)


@contextmanager
def naming_errors(path: str | Path) -> Iterator[None]:
    """Add the path to an error that names no file, as those from reading and writing an open file do not."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


@contextmanager
def replacing(path: Path, *, mode: int = 0o600, sync_folder: bool = True) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` once it is complete and on disk. A symlink is itself replaced.

    `sync_folder=False` is faster for many files. The caller must then sync the folder and remove leftovers from it.
    """
    # The prefix is the same for every write of this file, so that its leftovers can be told from those of other files.
    prefix = f".{zlib.crc32(os.fsencode(path.name)):08x}"
    if sync_folder:
        remove_leftovers(path.parent, prefix)
    temporary = os.path.join(os.path.dirname(path), f"{prefix}{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        platform.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.filename in (None, temporary):
            # The error should name the file that the user knows.
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    if sync_folder:
        platform.sync_folder(path.parent)


def remove_leftovers(folder: Path, prefix: str = ".") -> None:
    """Delete the temporary files that killed processes have left.

    If this deletes the file of a running process, that process's write fails and changes nothing.
    """
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(prefix) and name.endswith(TEMPORARY_SUFFIX):
                os.unlink(folder / name)


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600, sync_folder: bool = True) -> None:
    """Write a file so that it has either its old content or all of the new. See `replacing` for the options."""
    with replacing(path, mode=mode, sync_folder=sync_folder) as file:
        file.write(data)


def rewrite_users_file(path: Path, data: bytes) -> None:
    """Replace the content of a file that belongs to the user, keeping its symlink and its mode."""
    target = path.resolve()
    if not target.exists():
        write_atomically(target, data, mode=0o666)
        return
    mode = stat.S_IMODE(target.stat().st_mode)
    write_atomically(target, data, mode=mode)
    target.chmod(mode)  # The umask may have removed some permissions.


def make_private_folder(path: Path) -> None:
    """Create a folder that only this user can open, unless it exists."""
    if not path.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.mkdir(mode=0o700, exist_ok=True)


def stamp_of(status: os.stat_result) -> str:
    """A short text that changes whenever the file does. It starts with the file's size."""
    return f"{status.st_size}:{status.st_mtime_ns}"


def stamp(path: str | Path) -> str:
    """Like `stamp_of`, but it also changes when the file is replaced. It is empty if there is no such file."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{stamp_of(status)}:{status.st_ino}"


def has_settled(status: os.stat_result) -> bool:
    """Whether the last change is so long ago that a further change would alter the modification time."""
    return abs(time.time_ns() - status.st_mtime_ns) > COARSEST_TIME_NS
