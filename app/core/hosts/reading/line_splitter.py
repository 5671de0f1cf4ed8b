"""Cuts a stream of bytes into lines, in bounded memory."""

from app.core import limits
from app.core.i18n import _

_MEGABYTE = 2**20


class LineSplitter:
    """Splits the bytes that it is fed into lines. A line over the size limit comes out empty, and adds to `faults`."""

    def __init__(self, faults: list[str]) -> None:
        self._faults = faults
        # The start of the line whose newline has not come yet, and its size in bytes.
        self._unfinished: list[bytes] = []
        self.unfinished_size = 0

    def feed(self, data: bytes) -> list[bytes]:
        """Return the lines that `data` completes, without their newlines."""
        lines = data.split(b"\n")
        rest = lines.pop()
        if lines and self.unfinished_size:
            self._extend_unfinished(lines[0])
            lines[0] = self.finish()
        if rest:
            self._extend_unfinished(rest)
        return lines

    def finish(self) -> bytes:
        """Return the unfinished line as it is, and start a new one."""
        if self.unfinished_size > limits.RECORD_BYTES:
            fault = _("a record over the limit of {size} MB")
            self._faults.append(fault.format(size=limits.RECORD_BYTES // _MEGABYTE))
        line = b"".join(self._unfinished)
        self._unfinished = []
        self.unfinished_size = 0
        return line

    def _extend_unfinished(self, piece: bytes) -> None:
        self.unfinished_size += len(piece)
        if self.unfinished_size > limits.RECORD_BYTES:
            self._unfinished.clear()
        else:
            self._unfinished.append(piece)
