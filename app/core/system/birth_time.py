"""When a folder was created. Together with its inode, that identifies it however it is renamed."""

import os
import struct
import sys
from collections.abc import Callable
from functools import cache

# Linux reports birth times only through the system call statx(2), which Python does not wrap.
_AT_CURRENT_FOLDER = -100
_STATX_BTIME = 0x800
# The size of `struct statx` in bytes.
_STATX_SIZE = 256
# The parts of `struct statx` that are needed: the mask of valid fields, and the birth time at byte 80.
_STATX_FIELDS = struct.Struct("=I76xqI")


def birth_time_ns(path: str, status: os.stat_result) -> int:
    """The birth time of the file with this path and status, or 0 if its file system keeps none."""
    if sys.platform == "win32":
        return int(getattr(status, "st_birthtime_ns", 0) or status.st_ctime_ns)
    if sys.platform != "linux":
        return int(getattr(status, "st_birthtime", 0) * 10**9)
    import ctypes

    statx = _statx()
    result = ctypes.create_string_buffer(_STATX_SIZE)
    if not statx or statx(_AT_CURRENT_FOLDER, os.fsencode(path), 0, _STATX_BTIME, result) != 0:
        return 0
    valid_fields, seconds, nanoseconds = _STATX_FIELDS.unpack_from(result)
    return int(seconds * 10**9 + nanoseconds) if valid_fields & _STATX_BTIME else 0


@cache
def _statx() -> Callable[..., int] | None:
    """The C library's function, which old libraries lack."""
    import ctypes

    return getattr(ctypes.CDLL(None), "statx", None)
