"""Counts the lines that a change adds and removes."""

from collections import Counter
from collections.abc import Iterable

# The lines added, and the lines removed.
LineChanges = tuple[int, int]
# In longer texts the order of the lines is ignored, because comparing it takes quadratic time.
MAX_ORDERED_LINES = 5000


def changes_between(old: str, new: str) -> LineChanges:
    """Count as a shortest diff of the two texts does."""
    old_lines = old.splitlines()
    new_lines = new.splitlines()
    common = _common_line_count(old_lines, new_lines)
    return len(new_lines) - common, len(old_lines) - common


def changes_in_hunks(lines: Iterable[str]) -> LineChanges:
    """Count the lines of a diff that has no headers of files."""
    signs = Counter(line[:1] for line in lines)
    return signs["+"], signs["-"]


def total_changes(parts: Iterable[LineChanges]) -> LineChanges:
    added = 0
    removed = 0
    for part_added, part_removed in parts:
        added += part_added
        removed += part_removed
    return added, removed


def _common_line_count(old: list[str], new: list[str]) -> int:
    """Return the length of the longest common subsequence, by the bit-vector algorithm of Crochemore and others."""
    if not old or not new:
        return 0
    if len(old) > MAX_ORDERED_LINES:
        return (Counter(old) & Counter(new)).total()
    positions: dict[str, int] = {}
    for position, line in enumerate(old):
        positions[line] = positions.get(line, 0) | 1 << position
    all_bits = (1 << len(old)) - 1
    unmatched = all_bits
    for line in new:
        matches = unmatched & positions.get(line, 0)
        unmatched = ((unmatched + matches) | (unmatched - matches)) & all_bits
    return len(old) - unmatched.bit_count()
