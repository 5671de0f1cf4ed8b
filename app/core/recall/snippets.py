"""Picks the part of a text that shows best why it matched."""

import re
from collections.abc import Mapping

from app.core.records import TextRange
from app.core.text.marks import occurrences

# Where a snippet may start, from the best kind of break to the worst.
BREAKS = ("\n", "。", "！", "？", ". ", "! ", "? ", "；", "，", ", ", " ")
# The matched terms may span this share of a snippet. The rest is context.
MAX_CLUSTER_SHARE = 0.8
MAX_CLUSTER_OCCURRENCES = 40
# A snippet is shortened by up to this much so that it ends with a whole word.
MAX_TRIMMED_CHARS = 15

_CODE_FENCE = re.compile(r"^ *```\w*$", re.MULTILINE)


def best_range(text: str, weights: Mapping[str, float], max_chars: int) -> TextRange:
    """The range of up to `max_chars` that holds most of the terms. It starts at a sentence if one is near."""
    if len(text) <= max_chars:
        return 0, len(text)
    cluster_start, cluster_end = _heaviest_cluster(text, weights, max_chars * MAX_CLUSTER_SHARE)

    # Up to a third of the snippet leads in to the terms, as long as the last of them still fits.
    start = max(cluster_end - max_chars, cluster_start - max_chars // 3)
    start = max(0, min(start, cluster_start))
    if start:
        start = _after_best_break(text, start, cluster_start)

    end = min(start + max_chars, len(text))
    if end < len(text):
        last_space = text.rfind(" ", max(cluster_end, end - MAX_TRIMMED_CHARS), end)
        if last_space > 0:
            end = last_space
    return start, end


def excerpt(text: str, text_range: TextRange) -> str:
    """A range of the text as one line, without code fences, and with an ellipsis at each end that was cut."""
    start, end = text_range
    words = _CODE_FENCE.sub("", text[start:end]).split()
    prefix = "…" if start else ""
    suffix = "…" if end < len(text) else ""
    return prefix + " ".join(words) + suffix


def _heaviest_cluster(text: str, weights: Mapping[str, float], max_chars: float) -> TextRange:
    """The range of nearby occurrences whose distinct terms weigh most. It is empty if the text has no term."""
    found = sorted(occurrences(text, weights.keys()))
    best_weight = 0.0
    best_cluster = (0, 0)
    for index, (start, first_end, first_term) in enumerate(found):
        cluster_end = first_end
        terms = set()
        for _start, end, term in found[index : index + MAX_CLUSTER_OCCURRENCES]:
            if end - start <= max_chars:
                cluster_end = end
                terms.add(term)
        if not terms:
            # An occurrence that is too long to fit, such as a quotation, is a cluster of its own.
            terms.add(first_term)
        weight = sum(weights[term] for term in terms)
        if weight > best_weight:
            best_weight = weight
            best_cluster = (start, cluster_end)
    return best_cluster


def _after_best_break(text: str, start: int, end: int) -> int:
    """The offset after the best kind of break between `start` and `end`, or `start` if there is none."""
    for separator in BREAKS:
        offset = text.find(separator, start, end)
        if offset >= 0:
            return offset + len(separator)
    return start
