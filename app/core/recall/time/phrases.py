"""Finds the words of a question that name a time, in Chinese or English, and the days they mean."""

import re
from collections import deque
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct

from app.core.clock import DayRange
from app.core.recall.time import chinese, english
from app.core.recall.time.grammar import Grammar, Rule
from app.core.recall.time.periods import Days, shift

# The traditional characters that occur in time phrases, and their simplified forms.
_TRADITIONAL = "週禮個號兩倆幾這後來過內時鐘頭間陣兒剛國慶節聖誕勞動雙從於與當裡裏會現開約數機線樓誌關對"
_SIMPLIFIED = "周礼个号两俩几这后来过内时钟头间阵儿刚国庆节圣诞劳动双从于与当里里会现开约数机线楼志关对"
# The distance between the code of an ASCII character and that of its full-width form.
_FULL_WIDTH_OFFSET = 0xFEE0

_OPENING_QUOTES = '"“《`'
_QUOTED = r'"[^"]*"|“[^“”]*”|《[^《》]*》|`[^`]*`'
_MAX_PREFIX_CHARS = 24
# "Before May 5" means at least this long before it.
_MIN_TIME_BEFORE = timedelta(days=30)


def _build_folding_table() -> dict[int, int]:
    """Returns the `str.translate` table that turns text into the form that the rules read.

    It folds capitals, full-width forms, traditional characters, apostrophes and spaces. It replaces one character
    with one character, so offsets don't change.
    """
    table = str.maketrans(_TRADITIONAL, _SIMPLIFIED)
    table |= str.maketrans("’\u3000\u00a0\t\n", "'    ")
    for code in range(ord("!"), ord("~") + 1):
        lower_case = ord(chr(code).lower())
        table[code] = lower_case
        table[code + _FULL_WIDTH_OFFSET] = lower_case
    return table


_FOLDING_TABLE = _build_folding_table()


class TimePhrase(Struct, frozen=True):
    """A time named in a text. `text[start:end]` includes its preposition, and both ends of `days` are set."""

    start: int
    end: int
    days: DayRange
    # The time comes every year and no year was said, so `days` are its latest occurrence.
    lacks_year: bool = False


class _Mention(NamedTuple):
    """A match of one rule. A phrase has one mention, or two if it is a range."""

    match: re.Match[str]
    rule: Rule

    def days(self, today: date) -> Days:
        """Returns the days that the words mean when they are said on `today`."""
        return self.rule.read(self.match, today)

    @property
    def recurs(self) -> bool:
        """Whether the words name a recurring time, as "May" does and "May 2025" does not."""
        return bool(self.rule.cycle) and not self.match.groupdict().get("anchor")

    @property
    def is_ambiguous(self) -> bool:
        """Whether the words could mean something other than a time."""
        if self.rule.ambiguous_if is None:
            return False
        pattern = re.compile(self.rule.ambiguous_if, re.ASCII)
        return bool(pattern.match(self.match.string, self.match.start()))


def find_time_phrase(text: str, today: date) -> TimePhrase | None:
    """Returns the time that a text names outside quotes, if any.

    Of several, it prefers one with a year, then one that doesn't end today, then the first. So 今天想问上周的事 is
    about 上周.
    """
    folded = _mask_quotations(text.translate(_FOLDING_TABLE))
    grammars = [english.GRAMMAR] if folded.isascii() else [english.GRAMMAR, chinese.GRAMMAR]

    def rank(phrase: TimePhrase) -> tuple[bool, bool]:
        lacks_year = not re.search(r"\d{4}", folded[phrase.start : phrase.end])
        ends_today = phrase.days.last == today
        return lacks_year, ends_today

    return min(_find_phrases(folded, grammars, today), key=rank, default=None)


def _mask_quotations(text: str) -> str:
    """Overwrites each quotation with as many quotation marks, which no rule matches."""
    if not any(quote in text for quote in _OPENING_QUOTES):
        return text
    return re.sub(_QUOTED, lambda quoted: '"' * len(quoted[0]), text)


def _find_phrases(text: str, grammars: list[Grammar], today: date) -> Iterator[TimePhrase]:
    """Yields every time phrase in folded text, from left to right."""
    mentions = deque(_find_mentions(text, grammars))
    while mentions:
        first = mentions.popleft()
        start = first.match.start()
        prefix = _find_prefix(text, start, grammars)
        preposition = prefix[0].strip()
        is_range = bool(mentions) and _form_range(first, mentions[0], preposition, grammars)
        last = mentions.popleft() if is_range else first
        end = last.match.end()
        if _is_in_identifier(text, start, end):
            continue

        suffix = _find_suffix(text, end, grammars)
        modifiers = _matched_groups(prefix) | _matched_groups(suffix)
        if first.is_ambiguous and last.is_ambiguous and not _context_shows_time(first, last, preposition, modifiers):
            continue

        try:
            span = _days_of_range(first, last, today) if is_range else first.days(today)
            span = _apply_modifiers(span, modifiers, today)
        except (ValueError, OverflowError):
            continue
        if span.first <= span.last:
            yield TimePhrase(
                start=prefix.start() if preposition else start,
                end=suffix.end() if suffix else end,
                days=DayRange(span.first, span.last),
                lacks_year=first.recurs and first.rule.cycle == "year" and span.last < today,
            )


def _find_mentions(text: str, grammars: list[Grammar]) -> list[_Mention]:
    """Returns the matches of all rules from left to right. Of those that overlap, the first and longest is kept."""
    found = []
    for grammar in grammars:
        for rule in grammar.rules:
            if any(cue in text for cue in rule.cues.split()):
                found += [_Mention(match, rule) for match in re.finditer(rule.pattern, text, re.ASCII)]
    found.sort(key=lambda mention: (mention.match.start(), -mention.match.end()))
    kept: list[_Mention] = []
    for mention in found:
        if not kept or mention.match.start() >= kept[-1].match.end():
            kept.append(mention)
    return kept


def _find_prefix(text: str, start: int, grammars: list[Grammar]) -> re.Match[str]:
    """Returns the longest prefix, in any of the languages, that ends at `start`. It may be empty."""
    earliest_start = max(0, start - _MAX_PREFIX_CHARS)
    prefixes = []
    for grammar in grammars:
        if prefix := re.compile(grammar.prefix, re.ASCII).search(text, earliest_start, start):
            prefixes.append(prefix)
    return max(prefixes, key=lambda prefix: len(prefix[0].strip()))


def _find_suffix(text: str, end: int, grammars: list[Grammar]) -> re.Match[str] | None:
    for grammar in grammars:
        if suffix := re.compile(grammar.suffix, re.ASCII).match(text, end):
            return suffix
    return None


def _matched_groups(match: re.Match[str] | None) -> set[str]:
    if match is None:
        return set()
    return {name for name, words in match.groupdict().items() if words}


def _form_range(first: _Mention, last: _Mention, preposition: str, grammars: list[Grammar]) -> bool:
    """Returns whether two mentions are the ends of one range. "And" makes a range only after "between"."""
    for grammar in grammars:
        separator = re.compile(grammar.range_separator).match(first.match.string, first.match.end())
        if separator and separator.end() == last.match.start():
            return "and" not in separator[0] or "between" in preposition
    return False


def _context_shows_time(first: _Mention, last: _Mention, preposition: str, modifiers: set[str]) -> bool:
    """Returns whether the words around an ambiguous mention, such as "May", "2024" or 3号, make it a time."""
    words = first.match[0]
    # In a range, only bare numbers such as "2024-2025" need a preposition.
    if last is not first:
        return bool(preposition) or not words.isdigit()
    # Chinese words are a time if a modifier such as 以来 or 之前 goes with them.
    if not words.isascii():
        if modifiers - {"range_start"}:
            return True
        # 在 is enough only before a season, as in 在夏天, because 在3号机上 is a place.
        return preposition.endswith("在") and words[-1] in "天季"
    if "/" in words:
        return preposition in ("on", "since")
    if words.isdigit() and len(words) == 4:
        # "On" is not enough, because a server listens on 2024.
        return preposition.endswith(("in", "during", "since", "throughout"))
    return bool(preposition)


def _is_in_identifier(text: str, start: int, end: int) -> bool:
    """Returns whether `text[start:end]` is part of a path or a name, such as backup_2026-05-04.tar."""
    # Characters that join the text to a longer name. A hyphen or a dot does so only with a letter or digit beyond it.
    joined_before = r"[_/\\=#@$]$|\w[-.]$"
    joined_after = r"[_/\\]|[-.]\w"
    # Chinese is written without spaces, so a neighbouring letter or digit counts only next to ASCII.
    if text[start:end].isascii():
        joined_before += r"|\w$"
    if text[end - 1].isascii():
        joined_after += r"|\w"
    before = text[max(0, start - 2) : start]
    after = text[end : end + 2]
    return bool(re.search(joined_before, before, re.ASCII) or re.match(joined_after, after, re.ASCII))


def _days_of_range(first: _Mention, last: _Mention, today: date) -> Days:
    """Returns the days of a range. An end with no year, month or week of its own takes it from the other end."""
    if last.recurs and last.rule.cycle:
        first_day = first.days(today).first
        # The range ends at the first occurrence of `last` from its first day on. Reading `last` as if today were one
        # cycle later, less a day, gives that occurrence.
        end_of_cycle = shift(first_day, last.rule.cycle, 1) - timedelta(days=1)
        return Days(first_day, last.days(end_of_cycle).last)
    last_span = last.days(today)
    first_span = first.days(last_span.last if first.recurs else today)
    return Days(min(first_span.first, last_span.first), max(first_span.last, last_span.last))


def _apply_modifiers(span: Days, modifiers: set[str], today: date) -> Days:
    """Returns the days that a span means together with words such as "since" or "the day before"."""
    if "since" in modifiers:
        return Days(span.first, today)
    if "after" in modifiers:
        return Days(min(span.last, today), today)
    if "day_before" in modifiers:
        day_before = span.first - timedelta(days=1)
        return Days(day_before, day_before)
    if "week_before" in modifiers:
        return Days(span.first - timedelta(weeks=1), span.first - timedelta(days=1))
    if "before" in modifiers:
        # This means the time that led up to the span, not all earlier time.
        length = max(_MIN_TIME_BEFORE, span.last - span.first)
        return Days(span.first - length, span.first)
    return span
