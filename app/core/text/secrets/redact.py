"""Tells where the secrets of a text are, and replaces them with `[REDACTED:kind]`."""

import re
from bisect import bisect_right
from operator import attrgetter

from app.core.text.secrets.finder import HIDDEN, Secret, compiled
from app.core.text.secrets.scan import scan

_MARK_START = "[REDACTED:"
_MARK = r"\[REDACTED:[a-z-]{1,20}\]"
# A stretch without hidden characters that neither begins nor ends with white space.
_VISIBLE_STRETCH = rf"[^\s{HIDDEN}](?:[^{HIDDEN}]*[^\s{HIDDEN}])?"
# How often a redacted text is searched again. Real text needs one or two passes; this bounds the time on hostile text.
_MAX_FURTHER_PASSES = 3


def redact(text: str) -> str:
    """Returns the text with each of its `secret_ranges` replaced by `[REDACTED:kind]`."""
    secrets = _find_secrets(text)
    return _replace(text, secrets) if secrets else text


def secret_ranges(text: str) -> list[tuple[int, int]]:
    """Returns the start and the end of each secret, sorted and disjoint.

    No range includes a redaction mark or a `█`, and a text that has been redacted has no ranges.
    """
    return [(secret.start, secret.end) for secret in _find_secrets(text)]


def _find_secrets(text: str) -> list[Secret]:
    """Returns all secrets of a text, sorted and disjoint.

    A replacement changes the context of the text next to it, so the redacted text is searched again.
    """
    secrets = _find_visible_secrets(text)
    if not secrets:
        return secrets
    for _ in range(_MAX_FURTHER_PASSES):
        found = _find_visible_secrets(_replace(text, secrets))
        if not found:
            break
        secrets = _merge(secrets + _in_original_text(found, replaced=secrets))
    return secrets


def _find_visible_secrets(text: str) -> list[Secret]:
    """Searches once, and leaves out whatever is already redacted or forgotten."""
    if _MARK_START in text:
        text = compiled(_MARK).sub(_hide, text)
    secrets = scan(text)
    if not secrets:
        return secrets
    visible = []
    for start, end, kind in _merge(secrets):
        for stretch in compiled(_VISIBLE_STRETCH).finditer(text, start, end):
            visible.append(Secret(stretch.start(), stretch.end(), kind))
    return visible


def _hide(mark: re.Match[str]) -> str:
    return HIDDEN * len(mark[0])


def _merge(secrets: list[Secret]) -> list[Secret]:
    """Sorts secrets and joins those that overlap. Of those that start together, the first gives the kind."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=attrgetter("start")):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
        elif secret.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=secret.end)
    return merged


def _in_original_text(found: list[Secret], replaced: list[Secret]) -> list[Secret]:
    """Converts positions in a text whose `replaced` secrets have become marks to positions in the original text."""
    mark_ends = []
    # How much longer the text has become after no mark, after one mark, and so on.
    growths = [0]
    for start, end, kind in replaced:
        growth = growths[-1] + len(_mark(kind)) - (end - start)
        growths.append(growth)
        mark_ends.append(end + growth)
    converted = []
    for start, end, kind in found:
        growth = growths[bisect_right(mark_ends, start)]
        converted.append(Secret(start - growth, end - growth, kind))
    return converted


def _replace(text: str, secrets: list[Secret]) -> str:
    pieces = []
    position = 0
    for start, end, kind in secrets:
        pieces.append(text[position:start])
        pieces.append(_mark(kind))
        position = end
    pieces.append(text[position:])
    return "".join(pieces)


def _mark(kind: str) -> str:
    return f"{_MARK_START}{kind}]"
