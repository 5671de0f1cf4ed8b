"""How a tombstone recognises a text that it does not hold, and finds the forgotten parts in it.

One message can have several wordings, that is, exact texts: the log's, and those that different parsers or redaction
rules make of it. A `Masking` holds the forgotten ranges of one wording, with a length and a checksum that identify it.
To mask a range is to replace each of its characters with █.
"""

import re
import zlib
from collections.abc import Iterable, Sequence

from app.core.records import Masking, TextRange
from app.core.text.hidden import MASK, align, masked

# Only 16 bits are kept. A longer checksum would help to guess a secret in the rest of the text.
_CHECKSUM_BITS = 0xFFFF
_LETTER_OR_DIGIT = re.compile(r"\w")


def masking_of(text: str, ranges: Iterable[TextRange], *, logged: bool = False, has_secrets: bool = False) -> Masking:
    """What a tombstone keeps in order to mask these ranges in this wording.

    `logged` says that `text` is the log's wording, before redaction. With `has_secrets`, the checksum covers only the
    text's `_shape`.
    """
    ordered = tuple(sorted(ranges))
    remaining = masked(text, ordered)
    return Masking(len(text), _checksum(_shape(remaining) if has_secrets else remaining), ordered, logged)


def with_masks(
    text: str, tombstones: Sequence[Sequence[Masking]], *, original: str | None = None, has_masks: bool = False
) -> str | None:
    """The text with the masks of all `tombstones`, or None if one of them has no masking that fits its wording.

    Each tombstone is given as its maskings for this text. `original` is what the text was redacted from, and
    `has_masks` says that other tombstones were applied to it.
    """
    wordings = [text] if original is None or original == text else [text, original]
    # Masks of other tombstones change the checksum, so with those only the length can be compared.
    trusts_length = [has_masks or any(_matching(maskings, wording) for maskings in tombstones) for wording in wordings]
    ranges: list[TextRange] = []
    for maskings in tombstones:
        # The first choice with any maskings is used: those that fit by checksum, then those that fit by length alone.
        choices = [(wording, _matching(maskings, wording)) for wording in wordings]
        for wording, is_trusted in zip(wordings, trusts_length, strict=True):
            if is_trusted:
                choices.append((wording, [masking for masking in maskings if masking.length == len(wording)]))
        wording, fitting = next((choice for choice in choices if choice[1]), choices[0])
        found = _ranges_in(text, wording, fitting) if fitting else None
        if found is None:
            return None
        ranges += found
    return masked(text, ranges)


def masked_parts(maskings: Sequence[Masking], wording: str) -> set[str]:
    """The forgotten parts of a text, if one of the maskings was made for this wording."""
    return {wording[start:end] for masking in _matching(maskings, wording) for start, end in masking.ranges}


def has_masks_at(text: str, ranges: Iterable[TextRange]) -> bool:
    return all(text[start:end] == MASK * (end - start) for start, end in ranges)


def _matching(maskings: Sequence[Masking], wording: str) -> list[Masking]:
    """The maskings that were made for this wording."""
    matching = []
    for masking in maskings:
        if masking.length != len(wording):
            continue
        remaining = masked(wording, masking.ranges)
        if masking.checksum == _checksum(remaining):
            if not masking.ranges:
                # A masking without ranges says that this wording has nothing forgotten. It wins, because a masking
                # that covers a whole tag also matches every other tag of that length.
                return [masking]
            matching.append(masking)
        elif masking.logged and masking.checksum == _checksum(_shape(remaining)):
            matching.append(masking)
    return matching


def _ranges_in(text: str, wording: str, maskings: list[Masking]) -> list[TextRange] | None:
    """Where the ranges of a wording are in `text`, which is that wording or was redacted from it."""
    ranges = [span for masking in maskings for span in masking.ranges]
    if wording == text:
        return ranges
    alignment = align(text, wording)
    return [alignment.range_in_text(start, end) for start, end in ranges] if alignment else None


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) & _CHECKSUM_BITS


def _shape(text: str) -> str:
    """The text with "x" for each letter, digit and underscore, so that no secret can be guessed from it."""
    return _LETTER_OR_DIGIT.sub("x", text)
