"""Replaces secrets with `[REDACTED:kind]`.

Every stored byte passes through here, so one quick pass finds the cue words, and only their patterns run. Each of
those reads a bounded stretch or consumes what it reads, which keeps the time linear.
"""

import re
from collections import defaultdict
from functools import cache

from app.core.text.secrets import names, places, shapes
from app.core.text.secrets.values import Finder

_FINDERS = [*shapes.FINDERS.items(), *places.FINDERS.items(), *names.FINDERS.items()]
_COMMONEST_FIRST = " etaoinsrhldmfgywucbp/-k"
_PASSES = 4


def redact(text: str) -> str:
    # A replacement changes what stands beside its neighbours, which can bring one more to light.
    for _ in range(_PASSES):
        text, before = _replace_secrets(text), text
        if text == before:
            break
    return text


def _replace_secrets(text: str) -> str:
    # İ is the one character whose lower case is longer, which would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    secrets = shapes.provider_keys(text)
    pattern, finders = _cue_search(text.isascii())
    if anchors := set(pattern.findall(lowered)):
        cued = [finder for anchor in finders if anchor in anchors for cue, finder in finders[anchor] if cue in lowered]
        secrets += [secret for finder in cued for secret in finder(text, lowered)]
    if not secrets:
        return text
    # The sort is stable, so an earlier mark keeps its kind, and next a shape, which says most, gives it.
    secrets[:0] = [(*mark.span(), mark[1]) for mark in re.finditer(r"\[REDACTED:([a-z-]+)\]", text)]
    secrets.sort(key=lambda secret: secret[0])
    pieces = []
    done = 0
    for start, end, kind in secrets:
        if start >= done:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]


@cache
def _cue_search(ascii_only: bool) -> tuple[re.Pattern[str], dict[str, list[tuple[str, Finder]]]]:
    """A pattern that finds each cue by its rarest character, and the cues and finders under each such anchor.

    `re` skips quickly over characters that can't begin a match, so this takes half the time of a list of whole words.
    """
    finders = defaultdict(list)
    endings = defaultdict(list)
    for cue, finder in _FINDERS:
        if cue.isascii() or not ascii_only:
            anchor = max(cue[:-1] or cue, key=(_COMMONEST_FIRST + cue).index)
            finders[anchor].append((cue, finder))
            endings[anchor].append(re.escape(cue.partition(anchor)[2]))
    return re.compile("|".join(f"{re.escape(anchor)}(?={'|'.join(endings[anchor])})" for anchor in finders)), finders
