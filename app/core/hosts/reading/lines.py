"""Streams the complete lines of a plain or zstd log, from where the last reading stopped."""

import codecs
import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from app.core.hosts.base import UnreadableLog
from app.core.hosts.reading.line_splitter import LineSplitter
from app.core.i18n import _

ZSTD_SUFFIXES = (".zst", ".zstd")
BATCH_BYTES = 2**20
# The batch size for callers that may need only the first lines.
SMALL_BATCH_BYTES = 8192
# A position's checksum covers this many bytes at the start of the file, and as many before the position.
CHECKSUM_BYTES = 256

# Lines, followed by the `offset` and the `lines_into_frame` of the position after them.
_Batch = tuple[list[bytes], int, int]


class ReadPosition(Struct, frozen=True, array_like=True):
    """Where to go on reading a log. The default is its start."""

    # A byte offset in the file. In a compressed log, it is the start of a zstd frame.
    offset: int = 0
    # How many lines of that frame have been read.
    lines_into_frame: int = 0
    # Tells a log that has grown from one that was rewritten.
    checksum: int = 0


class LineReader:
    def __init__(self, path: str, batch_bytes: int = BATCH_BYTES) -> None:
        self._path = path
        self._batch_bytes = batch_bytes
        # A description of each part of the log that was skipped.
        self.faults: list[str] = []
        # Whether the log ends in the middle of a line or frame.
        self.torn = False

    def continues(self, position: ReadPosition) -> bool:
        """Return whether the log has only been appended to since the position was taken."""
        with open(self._path, "rb") as file:
            return position == ReadPosition() or _checksum(file, position.offset) == position.checksum

    def batches(self, position: ReadPosition) -> Iterator[tuple[list[bytes], ReadPosition]]:
        """Yield the lines from the position on, each batch with the position after it."""
        read_batches = self._zstd_batches if self._path.endswith(ZSTD_SUFFIXES) else self._plain_batches
        is_at_start = position == ReadPosition()
        with open(self._path, "rb") as file:
            for lines, offset, lines_into_frame in read_batches(file, position):
                if is_at_start and lines:
                    lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
                    is_at_start = False
                yield lines, ReadPosition(offset, lines_into_frame, _checksum(file, offset))

    def _plain_batches(self, file: BinaryIO, position: ReadPosition) -> Iterator[_Batch]:
        splitter = LineSplitter(self.faults)
        offset = position.offset
        size = os.fstat(file.fileno()).st_size
        while offset < size:
            file.seek(offset)
            data = file.read(min(self._batch_bytes, size - offset))
            if not data:
                break
            offset += len(data)
            if lines := splitter.feed(data):
                yield lines, offset - splitter.unfinished_size, 0
        if last_line := splitter.finish():
            if _lacks_only_newline(last_line):
                yield [last_line], offset, 0
            else:
                self.torn = True

    def _zstd_batches(self, file: BinaryIO, position: ReadPosition) -> Iterator[_Batch]:
        from app.core.hosts.reading.zstd_lines import ZstdLineReader  # keeps zstandard out of start-up

        reader = ZstdLineReader(file, self._batch_bytes, self.faults)
        yield from reader.batches(position.offset, position.lines_into_frame)
        if reader.torn:
            self.torn = True


def all_lines(path: str, *, require_line: bool = False) -> Iterator[bytes]:
    """Yield every line that is not blank. The file is read in small steps, so stopping early is cheap.

    `require_line` keeps a file with no whole line from passing as empty. If it is damaged, one empty line is yielded,
    which the caller will fail to parse. If it ends in the middle of its first line, `UnreadableLog` is raised.
    """
    # A ".zstd" log has a frame for every few records, and a batch size of one byte reads it frame by frame.
    reader = LineReader(path, batch_bytes=1 if path.endswith("zstd") else SMALL_BATCH_BYTES)
    has_line = False
    for lines, _position in reader.batches(ReadPosition()):
        for line in lines:
            if line.strip():
                has_line = True
                yield line
    if has_line or not require_line:
        return
    if reader.faults:
        yield b""
    elif reader.torn:
        raise UnreadableLog(_("Its first record is incomplete."))


def first_line(path: str) -> bytes | None:
    """Return the first line that is not blank, or None for an empty file. Damage is treated as by `require_line`."""
    return next(all_lines(path, require_line=True), None)


def _checksum(file: BinaryIO, offset: int) -> int:
    size = min(offset, CHECKSUM_BYTES)
    file.seek(0)
    at_start = file.read(size)
    file.seek(offset - size)
    before_offset = file.read(size)
    return zlib.crc32(at_start + before_offset)


def _lacks_only_newline(line: bytes) -> bool:
    """Return whether a log's last line is a whole JSON object, or blank."""
    try:
        msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=msgspec.Raw)
    except (ValueError, RecursionError):
        return not line.strip()
    return line.rstrip().endswith(b"}")
