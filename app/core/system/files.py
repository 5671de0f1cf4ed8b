"""Writing files so that a crash or a full disk leaves the old one whole."""

import errno
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from app.core.i18n import _
from app.core.system import platform

TEMPORARY_SUFFIX = ".mc-tmp"
COARSEST_TIME_NS = 2 * 10**9


def unwritable(folder: Path) -> OSError:
    """For libraries that do not pass on the system's own error."""
    return OSError(errno.EIO, _("Cannot write here. Check that the disk has room and is not read-only."), str(folder))


@contextmanager
def replacing(path: Path, *, mode: int = 0o600, sync_folder: bool = True) -> Iterator[BinaryIO]:
    """A file that replaces `path` itself, even a symlink, once it is whole and on disk.

    With `sync_folder=False`, for many files, the caller syncs the folder and removes leftovers from it.
    """
    mark = f".{zlib.crc32(os.fsencode(path.name)):08x}"
    if sync_folder:
        remove_leftovers(path.parent, mark)
    temporary = os.path.join(os.path.dirname(path), f"{mark}{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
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
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    if sync_folder:
        platform.sync_folder(path.parent)


def remove_leftovers(folder: Path, prefix: str = ".") -> None:
    """Delete the temporary files of killed processes. A live writer that loses its own fails, and changes nothing."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(prefix) and name.endswith(TEMPORARY_SUFFIX):
                os.unlink(folder / name)


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600, sync_folder: bool = True) -> None:
    with replacing(path, mode=mode, sync_folder=sync_folder) as file:
        file.write(data)


def rewrite_users_file(path: Path, data: bytes) -> None:
    """Replace the content of a file that is not ours, keeping its symlink and its mode."""
    target = path.resolve()
    mode = target.stat().st_mode & 0o7777 if target.exists() else None
    write_atomically(target, data, mode=0o666 if mode is None else mode)
    if mode is not None:
        target.chmod(mode)  # the umask may have taken bits away


def make_private_folder(path: Path) -> None:
    if not path.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.mkdir(mode=0o700, exist_ok=True)


def stamp_of(status: os.stat_result) -> str:
    """Changes whenever the file does."""
    return f"{status.st_size}:{status.st_mtime_ns}"


def stamp(path: str | Path) -> str:
    """Like `stamp_of`, and also changes when the file is replaced. Empty if there is none."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{stamp_of(status)}:{status.st_ino}"


def has_settled(status: os.stat_result) -> bool:
    """Something that changed only just now may change again without its time showing it."""
    return abs(time.time_ns() - status.st_mtime_ns) > COARSEST_TIME_NS
