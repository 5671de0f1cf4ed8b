"""Reads the lines of a zstd log frame by frame, in bounded memory, and skips damaged frames."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import zstandard
from msgspec import Struct

from app.core import limits
from app.core.hosts.base import UnreadableLog
from app.core.hosts.reading.line_splitter import LineSplitter
from app.core.i18n import _

# Compressed bytes per step. zstd expands data at most about 32,000 times, so this bounds memory.
FEED_BYTES = 2048
# The most lines that one step may give. No real log compresses that well, and millions of tiny lines would take
# gigabytes to hold.
MAX_LINES_PER_FEED = 200_000
# A frame's lines are held back until its checksum has been verified, unless they grow larger than this.
MAX_HELD_BYTES = 8 * 2**20
# How much of the file is read at a time in looking for the next frame.
SEARCH_BYTES = 2**20

_FRAME_START = re.compile(re.escape(zstandard.FRAME_HEADER))


class _Frame(Struct, kw_only=True):
    """One frame while it is being decompressed. It is a `Struct` for speed, as a log may have one for every record."""

    start: int
    # The offset after the last byte that was fed to `stream`.
    fed_up_to: int
    stream: "zstandard.ZstdDecompressionObj"
    splitter: LineSplitter
    # How many of its lines an earlier reading has already returned.
    lines_to_skip: int
    is_damaged: bool = False
    held_lines: list[bytes] = []
    held_bytes: int = 0
    released_count: int = 0

    def release_lines(self) -> list[bytes]:
        """Hand over the held lines, except those that an earlier reading has already returned."""
        lines = self.held_lines
        already_read = self.lines_to_skip - self.released_count
        self.released_count += len(lines)
        self.held_lines = []
        self.held_bytes = 0
        return lines[already_read:] if already_read > 0 else lines


class ZstdLineReader:
    """Makes one pass over a file. A log may have one frame for each record, or one huge frame for all of them."""

    def __init__(self, file: BinaryIO, batch_bytes: int, faults: list[str]) -> None:
        """A description of each part that is skipped is appended to `faults`."""
        self._file = file
        self._batch_bytes = batch_bytes
        self._faults = faults
        self._decompressor = zstandard.ZstdDecompressor()
        self._decompressed_bytes = 0
        # The lines for the next batch, and their size.
        self._batch: list[bytes] = []
        self._batched_bytes = 0
        # Whether the file ends in the middle of a frame.
        self.torn = False

    def batches(self, offset: int, lines_to_skip: int) -> Iterator[tuple[list[bytes], int, int]]:
        """Read from the frame at `offset` on, leaving out its first `lines_to_skip` lines.

        Each batch of lines is yielded with the two arguments that would continue after it.
        """
        frame_start = offset
        data = self._read_at(frame_start)
        while data:
            frame = _Frame(
                start=frame_start,
                fed_up_to=frame_start,
                stream=self._decompressor.decompressobj(),
                splitter=LineSplitter(self._faults),
                lines_to_skip=lines_to_skip,
            )
            while self._feed(frame, data):
                if frame.held_bytes > MAX_HELD_BYTES and frame.held_lines:
                    if lines := frame.release_lines():
                        yield self._take_batch() + lines, frame.start, frame.released_count
                data = self._read_at(frame.fed_up_to)

            if frame.stream.eof and not frame.is_damaged:
                self._add_to_batch(frame)
                data = frame.stream.unused_data
                frame_start = frame.fed_up_to - len(data)
            elif (next_start := self._skip_broken_frame(frame)) is not None:
                data = b""
                frame_start = next_start
            else:
                self.torn = True
                break

            lines_to_skip = 0
            if self._batched_bytes >= self._batch_bytes:
                yield self._take_batch(), frame_start, 0
            data = data or self._read_at(frame_start)
        if self._batch or frame_start != offset:
            yield self._take_batch(), frame_start, lines_to_skip

    def _feed(self, frame: _Frame, data: bytes) -> bool:
        """Decompress the data into the frame's held lines. Return whether to go on feeding this frame."""
        if not data:
            return False
        try:
            text = frame.stream.decompress(data)
        except zstandard.ZstdError:
            frame.is_damaged = True
            return False
        frame.fed_up_to += len(data)
        self._decompressed_bytes += len(text)

        allowed_bytes = limits.RECORD_BYTES * 4 + frame.fed_up_to * limits.EXPANSION_RATIO
        has_too_many_lines = len(text) > MAX_LINES_PER_FEED and text.count(b"\n") > MAX_LINES_PER_FEED
        if has_too_many_lines or self._decompressed_bytes > allowed_bytes:
            raise UnreadableLog(_("It decompresses to far more than any real log."))

        frame.held_lines += frame.splitter.feed(text)
        frame.held_bytes += len(text)
        return not frame.stream.eof

    def _add_to_batch(self, finished_frame: _Frame) -> None:
        if last_line := finished_frame.splitter.finish():
            finished_frame.held_lines.append(last_line)
        self._batched_bytes += finished_frame.held_bytes
        self._batch += finished_frame.release_lines()

    def _take_batch(self) -> list[bytes]:
        lines = self._batch
        self._batch = []
        self._batched_bytes = 0
        return lines

    def _skip_broken_frame(self, frame: _Frame) -> int | None:
        """Report a frame as damaged and return where to go on, or return None if it may still be being written."""
        candidates = self._possible_frame_starts(frame.start + 1)
        if frame.is_damaged:
            next_start = next(candidates, None) or self._file.seek(0, os.SEEK_END)
        else:
            # An unfinished frame may contain a frame's first bytes by chance. Only a whole frame proves it abandoned.
            whole_frame_start = next(filter(self._is_whole_frame, candidates), None)
            if whole_frame_start is None:
                return None
            next_start = whole_frame_start
        self._faults.append(_("damaged data at byte {offset}").format(offset=frame.start))
        return next_start

    def _possible_frame_starts(self, offset: int) -> Iterator[int]:
        """Yield each place from `offset` on that has the bytes with which frames start."""
        overlap = len(zstandard.FRAME_HEADER) - 1
        while len(data := self._read_at(offset, SEARCH_BYTES)) > overlap:
            for match in _FRAME_START.finditer(data):
                yield offset + match.start()
            offset += len(data) - overlap

    def _is_whole_frame(self, offset: int) -> bool:
        stream = zstandard.ZstdDecompressor().decompressobj()
        with suppress(zstandard.ZstdError):
            while not stream.eof and (data := self._read_at(offset)):
                stream.decompress(data)
                offset += len(data)
        return stream.eof

    def _read_at(self, offset: int, size: int = FEED_BYTES) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)
