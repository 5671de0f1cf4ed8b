"""Runs the finders that a text needs.

Every stored byte passes through here, so speed matters. Most finders have a cue: a string, such as "password", without
which they can find nothing. One quick pass looks for the cues, and only the finders of those that occur are run. Each
pattern either reads a bounded number of characters or consumes what it reads, which keeps the time linear.
"""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from app.core.text.secrets import assignments, commands, nearby, phrases, private_keys, shapes, tables, web
from app.core.text.secrets.finder import Secret

# Each module's finders, under their cues. Where two find the same secret, the earlier one gives its kind.
_FINDERS = (
    private_keys.FINDERS,
    web.FINDERS,
    commands.FINDERS,
    phrases.FINDERS,
    assignments.FINDERS,
    tables.FINDERS,
)
# Characters from the most to the least frequent. Any other character counts as rarer than these.
_CHARACTERS_BY_FREQUENCY = " etaoinsrhldmfgyv(:=wucbp/-k"


class _CueIndex(NamedTuple):
    """The cues, grouped by anchor. A cue's anchor is its rarest character.

    `re` skips quickly over characters that can't begin a match, so searching for anchors takes half the time of
    searching for whole cues. A cue without a rare character, such as "salt", would undo that.
    """

    # Matches a cue from its anchor to its end, the longest where several have the same anchor.
    pattern: re.Pattern[str]
    # The cues that each match may stand for, with the offsets of their anchors.
    candidates: dict[str, list[tuple[str, int]]]


def scan(text: str) -> list[Secret]:
    """Returns what all finders find, beginning with providers' keys. The secrets may overlap."""
    # İ is the only character whose lower case is longer, which would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    # One byte for each character, so that the offsets are the same.
    ascii_text = text.encode("ascii", "replace")
    secrets = shapes.find_provider_keys(text, ascii_text)
    pattern, candidates = _cue_index(text.isascii())
    if first_match := pattern.search(lowered):
        cues = _cues_from(first_match, candidates)
        for module_finders in _FINDERS:
            for cue in cues:
                if cue in module_finders:
                    secrets.extend(module_finders[cue](text, lowered))
    secrets += nearby.find_hinted_secrets(text, lowered, ascii_text)
    return secrets


def _cues_from(first_match: re.Match[str], candidates: dict[str, list[tuple[str, int]]]) -> list[str]:
    """Returns the cues of a text, given the first match of the index. Cues may overlap, as in "private key"."""
    lowered = first_match.string
    cues = []
    match: re.Match[str] | None = first_match
    while match:
        position = match.start()
        for cue, offset in candidates[match[0]]:
            if cue not in cues and lowered.startswith(cue, position - offset):
                cues.append(cue)
        match = first_match.re.search(lowered, position + 1)
    return cues


@cache
def _cue_index(ascii_only: bool) -> _CueIndex:
    """Builds the index of all cues, or of only those that ASCII text can contain."""
    cues = {cue for module_finders in _FINDERS for cue in module_finders if cue.isascii() or not ascii_only}
    offsets = {cue: _anchor_offset(cue) for cue in sorted(cues)}
    endings = {cue: cue[offset:] for cue, offset in offsets.items()}
    candidates = {}
    patterns_by_anchor = defaultdict(list)
    for cue in sorted(endings, key=lambda cue: -len(endings[cue])):
        ending = endings[cue]
        candidates[ending] = [(other, offsets[other]) for other in endings if ending.startswith(endings[other])]
        # Matches the rest of the cue after its anchor, and then looks back to check the whole cue.
        patterns_by_anchor[ending[0]].append(f"{re.escape(ending[1:])}(?<={re.escape(cue)})")
    alternatives = [f"{re.escape(anchor)}(?:{'|'.join(patterns)})" for anchor, patterns in patterns_by_anchor.items()]
    return _CueIndex(re.compile("|".join(alternatives)), candidates)


def _anchor_offset(cue: str) -> int:
    """Returns the position of a cue's rarest character."""
    commonest_first = _CHARACTERS_BY_FREQUENCY + cue
    return cue.index(max(cue, key=commonest_first.index))
