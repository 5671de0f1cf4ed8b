"""Streams the complete lines of a plain or zstd log, from where the last reading stopped."""

import codecs
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec
import zstandard
from msgspec import Struct

from app.core import limits
from app.core.hosts.base import UnreadableLog
from app.core.i18n import _

BATCH_BYTES = 2**20
FEED_BYTES = 2048
"""Compressed bytes per step. zstd expands at most about 32,000 times, so this bounds memory."""
MOST_LINES_PER_FEED = 200_000
"""Real records differ from each other, so they take bytes. Millions of tiny lines would take gigabytes to hold."""
HELD_FRAME_BYTES = 8 * 2**20
"""A frame's lines wait for its checksum, unless there are more than this."""
CHECKED_BYTES = 256


class ReadPosition(Struct, frozen=True, array_like=True):
    offset: int = 0
    lines_into_frame: int = 0
    check: int = 0
    """Of the bytes at the start and before `offset`: tells a log that grew from one that was rewritten."""


class LineReader:
    def __init__(self, path: str, batch_bytes: int = BATCH_BYTES) -> None:
        self.path = path
        self.batch_bytes = batch_bytes
        self.faults: list[str] = []
        """What was skipped."""
        self.torn = False

    def continues(self, position: ReadPosition) -> bool:
        with open(self.path, "rb") as file:
            return position == ReadPosition() or _check(file, position.offset) == position.check

    def batches(self, position: ReadPosition) -> Iterator[tuple[list[bytes], ReadPosition]]:
        """Lines, each batch with the position after it."""
        with open(self.path, "rb") as file:
            read = self._compressed if self.path.endswith((".zst", ".zstd")) else self._plain
            at_start = position == ReadPosition()
            for lines, offset, into_frame in read(file, position):
                if at_start and lines:
                    lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
                    at_start = False
                yield lines, ReadPosition(offset, into_frame, _check(file, offset))

    def _plain(self, file: BinaryIO, position: ReadPosition) -> Iterator[tuple[list[bytes], int, int]]:
        splitter = _Splitter(self.faults)
        offset = position.offset
        size = os.fstat(file.fileno()).st_size
        while offset < size and (data := _read_at(file, offset, min(self.batch_bytes, size - offset))):
            offset += len(data)
            if lines := splitter.feed(data):
                yield lines, offset - splitter.unfinished_size, 0
        if last := splitter.finish():
            if _is_json(last):  # only the final newline is missing
                yield [last], offset, 0
            else:
                self.torn = True

    def _compressed(self, file: BinaryIO, position: ReadPosition) -> Iterator[tuple[list[bytes], int, int]]:
        decompressor = zstandard.ZstdDecompressor()
        frame_start = position.offset
        skip = position.lines_into_frame
        ready: list[bytes] = []
        ready_size = total_size = 0
        file.seek(frame_start)
        data = file.read(FEED_BYTES)
        while data:
            frame = decompressor.decompressobj()
            splitter = _Splitter(self.faults)
            held: list[bytes] = []
            offset = frame_start
            held_size = 0
            given = 0
            try:
                while data:
                    text = frame.decompress(data)
                    offset += len(data)
                    held_size += len(text)
                    total_size += len(text)
                    is_flood = len(text) > MOST_LINES_PER_FEED and text.count(b"\n") > MOST_LINES_PER_FEED
                    if is_flood or total_size > limits.RECORD_BYTES * 4 + offset * limits.EXPANSION_RATIO:
                        raise UnreadableLog(_("It decompresses to far more than any real log."))
                    held += splitter.feed(text)
                    if frame.eof:
                        break
                    if held_size > HELD_FRAME_BYTES and held:
                        if given + len(held) > skip:
                            yield ready + held[max(skip - given, 0) :], frame_start, given + len(held)
                        given += len(held)
                        ready = []
                        ready_size = 0
                        held = []
                        held_size = 0
                    data = _read_at(file, offset, FEED_BYTES)
                damaged = False
            except zstandard.ZstdError:
                damaged = True
            if frame.eof and not damaged:
                if last := splitter.finish():
                    held.append(last)
                ready += held[max(skip - given, 0) :]
                ready_size += held_size
                data = frame.unused_data
                frame_start = offset - len(data)
            else:
                # A frame that is still being written may hold a frame's first bytes by chance.
                following = next((at for at in _frames(file, frame_start + 1) if damaged or _is_whole(file, at)), None)
                if following is None and not damaged:
                    self.torn = True
                    break
                self.faults.append(_("damaged data at byte {offset}").format(offset=frame_start))
                frame_start = following or file.seek(0, 2)
                data = b""
            skip = 0
            if ready_size >= self.batch_bytes:
                yield ready, frame_start, 0
                ready = []
                ready_size = 0
            data = data or _read_at(file, frame_start, FEED_BYTES)
        if ready or frame_start != position.offset:
            yield ready, frame_start, skip


def all_lines(path: str, *, needs_one: bool = False) -> Iterator[bytes]:
    """Every line that is not blank, read in small steps for callers that stop early.

    With `needs_one`, a file with no whole line is unreadable, or gives an empty line if that is due to damage.
    """
    reader = LineReader(path, batch_bytes=1 if path.endswith("zstd") else 8192)
    for lines, _position in reader.batches(ReadPosition()):
        for line in filter(bytes.strip, lines):
            needs_one = False
            yield line
    if needs_one and reader.faults:
        yield b""
    elif needs_one and reader.torn:
        raise UnreadableLog(_("Its first record is incomplete."))


class _Splitter:
    """Cuts a stream into lines, and drops any line over the limit without holding it."""

    def __init__(self, faults: list[str]) -> None:
        self._faults = faults
        self._pieces: list[bytes] = []
        self.unfinished_size = 0

    def feed(self, data: bytes) -> list[bytes]:
        lines = data.split(b"\n")
        rest = lines.pop()
        if lines and self.unfinished_size:
            self._keep(lines[0])
            lines[0] = self.finish()
        if rest:
            self._keep(rest)
        return lines

    def finish(self) -> bytes:
        if self.unfinished_size > limits.RECORD_BYTES:
            self._faults.append(_("a record over the limit of {size} MB").format(size=limits.RECORD_BYTES >> 20))
        line = b"".join(self._pieces)
        self._pieces = []
        self.unfinished_size = 0
        return line

    def _keep(self, piece: bytes) -> None:
        self.unfinished_size += len(piece)
        if self.unfinished_size > limits.RECORD_BYTES:
            self._pieces.clear()
        else:
            self._pieces.append(piece)


def _read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def _check(file: BinaryIO, offset: int) -> int:
    size = min(offset, CHECKED_BYTES)
    return zlib.crc32(_read_at(file, 0, size) + _read_at(file, offset - size, size))


def _frames(file: BinaryIO, offset: int) -> Iterator[int]:
    """Where frames seem to start."""
    magic = zstandard.FRAME_HEADER
    while len(data := _read_at(file, offset, BATCH_BYTES)) >= len(magic):
        yield from (offset + found.start() for found in re.finditer(re.escape(magic), data))
        offset += len(data) - len(magic) + 1


def _is_whole(file: BinaryIO, offset: int) -> bool:
    frame = zstandard.ZstdDecompressor().decompressobj()
    with suppress(zstandard.ZstdError):
        while not frame.eof and (data := _read_at(file, offset, FEED_BYTES)):
            frame.decompress(data)
            offset += len(data)
    return frame.eof


def _is_json(line: bytes) -> bool:
    try:
        msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=msgspec.Raw)
    except (ValueError, RecursionError):
        return not line.strip()
    return line.rstrip().endswith(b"}")
