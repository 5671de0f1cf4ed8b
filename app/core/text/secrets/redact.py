"""Replaces secrets with `[REDACTED:kind]`.

Every stored byte passes through here, so speed matters. Each finder has a cue: a string, such as "password", without
which it can find nothing. One quick pass looks for the cues, and only the finders of those that occur are run. Each of
their patterns either reads a bounded number of characters or consumes what it reads, which keeps the time linear.
"""

import re
from collections import defaultdict
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from app.core.text.secrets import names, places, shapes
from app.core.text.secrets.finder import Finder, Secret

_FINDERS = [*shapes.FINDERS.items(), *places.FINDERS.items(), *names.FINDERS.items()]
# Characters from the most to the least frequent. Any other character counts as rarer than these.
_CHARACTERS_BY_FREQUENCY = " etaoinsrhldmfgywucbp/-k"
_MAX_PASSES = 4
_REDACTION_MARK = r"\[REDACTED:([a-z-]+)\]"


class _CueIndex(NamedTuple):
    """The cues, grouped by anchor. A cue's anchor is its rarest character.

    `re` skips quickly over characters that can't begin a match, so searching for anchors takes half the time of
    searching for whole cues.
    """

    # Matches an anchor that is followed by the rest of one of its cues.
    anchor_pattern: re.Pattern[str]
    # Each anchor's cues, with their finders.
    finders: dict[str, list[tuple[str, Finder]]]


def redact(text: str) -> str:
    """Returns the text with every secret replaced by `[REDACTED:kind]`."""
    # A replacement changes the context of the text next to it, which can reveal another secret.
    for _ in range(_MAX_PASSES):
        secrets = _find_secrets(text)
        if not secrets:
            break
        redacted = _replace_secrets(text, secrets)
        if redacted == text:
            break
        text = redacted
    return text


def _find_secrets(text: str) -> list[Secret]:
    """Returns what all finders find, beginning with providers' keys. The secrets may overlap."""
    secrets = shapes.find_provider_keys(text)
    # İ is the only character whose lower case is longer, which would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    anchor_pattern, finders_by_anchor = _cue_index(text.isascii())
    found_anchors = set(anchor_pattern.findall(lowered))
    if not found_anchors:
        return secrets
    for anchor in finders_by_anchor:
        if anchor in found_anchors:
            for cue, finder in finders_by_anchor[anchor]:
                if cue in lowered:
                    secrets.extend(finder(text, lowered))
    return secrets


def _replace_secrets(text: str, secrets: list[Secret]) -> str:
    """Replaces each secret, or each group of overlapping secrets, with one mark."""
    existing_marks = [Secret(mark.start(), mark.end(), mark[1]) for mark in re.finditer(_REDACTION_MARK, text)]
    # The sort is stable. Of those that start together, an existing mark keeps its kind, and otherwise a provider's
    # key gives the kind, because its shape is the most specific evidence.
    in_order = sorted(existing_marks + secrets, key=attrgetter("start"))
    pieces = []
    position = 0
    for start, end, kind in in_order:
        if start >= position:
            pieces.append(text[position:start])
            pieces.append(f"[REDACTED:{kind}]")
        position = max(position, end)
    pieces.append(text[position:])
    return "".join(pieces)


@cache
def _cue_index(ascii_only: bool) -> _CueIndex:
    """Builds the index of all cues, or of only those that ASCII text can contain."""
    finders = defaultdict(list)
    endings = defaultdict(list)
    for cue, finder in _FINDERS:
        if ascii_only and not cue.isascii():
            continue
        anchor = _anchor_of(cue)
        finders[anchor].append((cue, finder))
        endings[anchor].append(re.escape(cue.partition(anchor)[2]))
    alternatives = []
    for anchor, anchor_endings in endings.items():
        any_ending = "|".join(anchor_endings)
        alternatives.append(f"{re.escape(anchor)}(?={any_ending})")
    return _CueIndex(re.compile("|".join(alternatives)), finders)


def _anchor_of(cue: str) -> str:
    """Returns the rarest character of a cue, avoiding the last, after which there would be nothing to check."""
    candidates = cue[:-1] if len(cue) > 1 else cue
    commonest_first = _CHARACTERS_BY_FREQUENCY + cue
    return max(candidates, key=commonest_first.index)
