"""Finds the words of a question that name a time, in Chinese or English, and the days they mean."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct

from app.core.clock import DayRange
from app.core.recall.time import chinese, english
from app.core.recall.time.periods import Days, Grammar, Rule, shift

# One character for one, so that offsets hold: capitals, full-width forms and traditional characters.
_FOLDED = {code: ord(chr(code).lower()) for code in range(ord("A"), ord("Z") + 1)}
_FOLDED |= {code + 0xFEE0: _FOLDED.get(code, code) for code in range(0x21, 0x7F)}
_FOLDED |= str.maketrans(
    "週禮個號兩倆幾這後來過內時鐘頭間陣兒剛國慶節聖誕勞動雙從於與當裡裏會現開約數機線樓誌關對’\u3000\u00a0\t\n",
    "周礼个号两俩几这后来过内时钟头间阵儿刚国庆节圣诞劳动双从于与当里里会现开约数机线楼志关对'    ",
)
_QUOTED = r'"[^"]*"|“[^“”]*”|《[^《》]*》|`[^`]*`'
_LEAD_LENGTH = 24
_SHORTLY = timedelta(days=30)


class TimePhrase(Struct, frozen=True):
    """`text[start:end]` is the whole phrase, with its preposition. Both ends of `days` are set."""

    start: int
    end: int
    days: DayRange


class _Mention(NamedTuple):
    match: re.Match[str]
    rule: Rule

    def on(self, today: date) -> Days:
        return self.rule.read(self.match, today)

    @property
    def recurs(self) -> bool:
        return bool(self.rule.cycle) and not self.match.groupdict().get("anchor")

    @property
    def doubtful(self) -> bool:
        doubt = self.rule.doubt
        return doubt is not None and bool(re.compile(doubt, re.ASCII).match(self.match.string, self.match.start()))


def find_time_phrase(text: str, today: date) -> TimePhrase | None:
    """The time named outside quotes. Of several, the first, preferring one with a year, then one that is over:
    今天想问上周的事 is about 上周.
    """
    folded = text.translate(_FOLDED)
    if any(quote in folded for quote in '"“《`'):
        folded = re.sub(_QUOTED, lambda quoted: '"' * len(quoted[0]), folded)
    grammars = [english.GRAMMAR] if folded.isascii() else [english.GRAMMAR, chinese.GRAMMAR]
    return min(
        _phrases(folded, grammars, today),
        key=lambda phrase: (not re.search(r"\d{4}", folded[phrase.start : phrase.end]), phrase.days.last == today),
        default=None,
    )


def _mentions(text: str, grammars: list[Grammar]) -> list[_Mention]:
    """From left to right, the longest where they overlap."""
    found = [
        _Mention(match, rule)
        for grammar in grammars
        for rule in grammar.rules
        if any(cue in text for cue in rule.cues.split())
        for match in re.finditer(rule.pattern, text, re.ASCII)
    ]
    kept: list[_Mention] = []
    for mention in sorted(found, key=lambda mention: (mention.match.start(), -mention.match.end())):
        if not kept or mention.match.start() >= kept[-1].match.end():
            kept.append(mention)
    return kept


def _phrases(text: str, grammars: list[Grammar], today: date) -> Iterator[TimePhrase]:
    mentions = _mentions(text, grammars)[::-1]
    while mentions:
        first = last = mentions.pop()
        start = first.match.start()
        leads = (re.compile(each.lead, re.ASCII).search(text, max(0, start - _LEAD_LENGTH), start) for each in grammars)
        lead = max(filter(None, leads), key=lambda lead: len(lead[0].strip()))
        if mentions and _are_joined(first, mentions[-1], lead[0], grammars):
            last = mentions.pop()
        end = last.match.end()
        if _is_in_identifier(text, start, end):
            continue
        tail = next(filter(None, (re.compile(each.tail, re.ASCII).match(text, end) for each in grammars)), None)
        roles = {name for words in (lead, tail) if words for name, word in words.groupdict().items() if word}
        if first.doubtful and last.doubtful and not _is_vouched_for(first, last, lead[0].strip(), roles):
            continue
        try:
            span = _bounded(first.on(today) if last is first else _range(first, last, today), roles, today)
        except (ValueError, OverflowError):
            continue
        if span.first <= span.last:
            yield TimePhrase(lead.start() if lead[0].strip() else start, tail.end() if tail else end, DayRange(*span))


def _are_joined(first: _Mention, last: _Mention, lead: str, grammars: list[Grammar]) -> bool:
    for grammar in grammars:
        joint = re.compile(grammar.joint).match(first.match.string, first.match.end())
        if joint and joint.end() == last.match.start():
            return "and" not in joint[0] or "between" in lead
    return False


def _is_vouched_for(first: _Mention, last: _Mention, lead: str, roles: set[str]) -> bool:
    """Whether the words around something like "May", "2024" or 3号 make it a time."""
    words = first.match[0]
    if last is not first:
        return bool(lead) or not words.isdigit()
    if not words.isascii():  # 在3号机上 is a place
        return bool(roles - {"opens"}) or (lead.endswith("在") and words[-1] in "天季")
    if "/" in words:
        return lead in ("on", "since")
    if words.isdigit() and len(words) == 4:  # a server listens on 2024
        return lead.endswith(("in", "during", "since", "throughout"))
    return bool(lead)


def _is_in_identifier(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 2) : start]
    after = text[end : end + 2]
    if re.search(r"(?a)[_/\\=#@$]$|\w[-.]$" + (r"|\w$" if text[start:end].isascii() else ""), before):
        return True
    return bool(re.match(r"(?a)[_/\\]|[-.]\w" + (r"|\w" if text[end - 1].isascii() else ""), after))


def _range(first: _Mention, last: _Mention, today: date) -> Days:
    """An end with no year, month or week of its own takes it from the other end."""
    if last.recurs and last.rule.cycle:
        start = first.on(today).first
        return Days(start, last.on(shift(start, last.rule.cycle, 1) - timedelta(days=1)).last)
    end = last.on(today)
    start_span = first.on(end.last if first.recurs else today)
    return Days(min(start_span.first, end.first), max(start_span.last, end.last))


def _bounded(span: Days, roles: set[str], today: date) -> Days:
    if "since" in roles:
        return Days(span.first, today)
    if "after" in roles:
        return Days(min(span.last, today), today)
    if roles & {"eve", "week"}:
        return Days(span.first - timedelta(days=1 if "eve" in roles else 7), span.first - timedelta(days=1))
    if "before" in roles:  # the stretch that led up to it
        return Days(span.first - max(_SHORTLY, span.last - span.first), span.first)
    return span
