"""Picks the passage of a text that shows best why it matched."""

import re
from collections.abc import Mapping

from app.core.records import TextRange
from app.core.text.marks import occurrences

_FENCE = re.compile(r"^ *```\w*$", re.MULTILINE)
SENTENCE_ENDS = ("\n", "。", "！", "？", ". ", "! ", "? ", "；", "，", ", ", " ")


def best_stretch(text: str, weights: Mapping[str, float], size: int) -> TextRange:
    """The `size` characters that hold most of the terms, started at a sentence where one is near."""
    if len(text) <= size:
        return 0, len(text)
    found = sorted(occurrences(text, weights.keys()))
    best = 0.0
    first = 0
    last = 0
    for at, (start, _end, _term) in enumerate(found):
        inside = [o for o in found[at : at + 40] if o[1] - start <= size * 0.8] or [found[at]]
        if (worth := sum(weights[term] for term in {o[2] for o in inside})) > best:
            best = worth
            first = start
            last = inside[-1][1]
    earliest = max(0, min(first, max(last - size, first - size // 3)))
    if earliest:
        breaks = ((text.find(end, earliest, first), len(end)) for end in SENTENCE_ENDS)
        earliest = next((at + length for at, length in breaks if at >= 0), earliest)
    end = min(earliest + size, len(text))
    if end < len(text) and (space := text.rfind(" ", max(last, end - 15), end)) > 0:
        end = space
    return earliest, end


def excerpt(text: str, span: TextRange) -> str:
    start, end = span
    return ("…" if start else "") + " ".join(_FENCE.sub("", text[start:end]).split()) + ("…" if end < len(text) else "")
