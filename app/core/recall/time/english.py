"""Times as people name them in English, and dates in figures. The patterns read lower-cased text."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import cast

from app.core.recall.time import periods as spans
from app.core.recall.time.periods import Days, Grammar, Part, Rule, Unit

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASONS = {"spring": 0, "summer": 1, "autumn": 2, "fall": 2, "winter": 3}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1, "final": -1}
_COUNTS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_AMOUNTS: dict[str, tuple[float, float]] = {word: (count, count) for count, word in enumerate(_COUNTS.split(), 1)}
_AMOUNTS |= {"twenty": (20, 20), "thirty": (30, 30), "half": (0.5, 0.5), "couple": (2, 3), "few": (2, 5)}
_AMOUNTS |= {"several": (3, 7), "some": (2, 7)}
_HOLIDAYS = {"christmas": (12, 24, 3), "halloween": (10, 31, 1), "thanksgiving": (11, 22, 7), "new year": (12, 31, 3)}

_MONTH_CUES = " ".join(_MONTHS)
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:(?:,? ?(?:of |in )?)(?P<anchor>(?:1\d|20)\d\d\b|(?:last|this) year\b))?"
_WHICH = r"(?:(?P<which>last|this past|this|next) )?"
_PART = r"(?:(?:the )?(?P<part>early|mid|late|(?:beginning|start|middle|end) of)(?: in)?[ -]?)?"
_UNIT = r"(?P<unit>minute|hour|day|week|fortnight|month|quarter|year)s?"
_UNIT_CUES = "minute hour day week fortnight month quarter year"
_COUNT = rf"(?:\d{{1,3}}(?:\.5)?|{'|'.join(_AMOUNTS)})"
_AMOUNT = rf"(?:an? )?(?:(?P<least>{_COUNT})(?:(?: or | to |-)(?P<most>{_COUNT}))?(?: of| an?)? ?)?"
_HOUR = r"(?: (?:morning|afternoon|evening|night))?"
_MEASURED = r" ?(?:%|ms|px|[kmg]b|bytes|bits|tokens|steps|lines|rows|files|items|times|seconds|x)\b"
_ALONE = r"(?! of\b)"


def _year(match: re.Match[str], today: date) -> int | None:
    if not (text := match["anchor"]):
        return None
    return int(text) if text.isdigit() else today.year - text.startswith("last")


def _part(match: re.Match[str]) -> Part | None:
    parts: dict[str, Part] = {"ea": "early", "be": "early", "st": "early", "mi": "mid", "la": "late", "en": "late"}
    return parts[match["part"][:2]] if match["part"] else None


def _month(match: re.Match[str]) -> int:
    return _MONTHS.index(match["month"][:3]) + 1


def _length(match: re.Match[str]) -> tuple[str, float, float]:
    """The unit, and the least and the most of it."""
    words = [word for word in (match["least"], match["most"]) if word]
    counts = [count for word in words for count in _AMOUNTS.get(word) or [float(word)]]
    counts = counts or ([2, 6] if f"{match['unit']}s" in match[0] else [1])
    unit, factor = {"fortnight": ("week", 2), "minute": ("hour", 1 / 60)}.get(match["unit"], (match["unit"], 1))
    return unit, min(counts) * factor, max(counts) * factor


def _ago(match: re.Match[str], today: date) -> Days:
    unit, least, most = _length(match)
    if match["half"]:
        least = least + 0.5
        most = most + 0.5
    return spans.hours_ago(today, most) if unit == "hour" else spans.ago(today, cast(Unit, unit), least, most)


def _past(match: re.Match[str], today: date) -> Days:
    unit, _least, most = _length(match)
    if unit == "hour":
        return Days(spans.hours_ago(today, most).first, today)
    return spans.past(today, cast(Unit, unit), most)


def _period(match: re.Match[str], today: date) -> Days:
    back = 2 if match["before_last"] else int(match["which"] != "this")
    return spans.part_of(spans.period(today, cast(Unit, match["unit"] or match["before_last"]), back), _part(match))


def _recurring(match: re.Match[str], today: date, in_year: Callable[[int], Days]) -> Days:
    """A stretch of the year: "last summer" is the latest that is over."""
    if match["which"] == "next":
        raise ValueError(match[0])
    span = spans.yearly(today, _year(match, today), in_year)
    if match["which"] in ("last", "this past") and not match["anchor"] and span.last >= today:
        return in_year(span.first.year - 1)
    return span


def _weekday(match: re.Match[str], today: date) -> Days:
    if match["which"] == "next":
        raise ValueError(match[0])
    index, count = (5, 2) if match["name"] == "weekend" else (_WEEKDAYS.index(match["name"][:3]), 1)
    if week := match["anchor"]:
        return spans.weekday(today, index, int(week == "last"), count)
    span = spans.weekday(today, index, None, count)
    if match["which"] in ("last", "this past") and span.last >= today:
        return spans.days(span.first - timedelta(weeks=1), count)
    return span


def _date(match: re.Match[str], today: date) -> Days:
    month = int(match["month"]) if match["month"].isdigit() else _month(match)
    first = int(match["day"])
    last = int(match.groupdict().get("until") or match["day"])
    return spans.yearly(
        today, _year(match, today), lambda year: Days(date(year, month, first), date(year, month, last))
    )


def _year_last(match: re.Match[str], today: date) -> Days:
    """5/4/2026 is read month first and 4.5.2026 day first, unless only the other order is a date."""
    month = int(match[1])
    day = int(match[3])
    if month > 12 or (match[2] == "." and day <= 12):
        month, day = day, month
    return spans.yearly(today, _year(match, today), lambda year: spans.days(date(year, month, day)))


def _whole_month(match: re.Match[str], today: date) -> Days:
    def in_year(year: int) -> Days:
        month = spans.months(year, _month(match))
        if week := match["week"]:
            return spans.week_of(month, _ORDINALS.get(week) or int(week[0]))
        return spans.part_of(month, _part(match))

    return _recurring(match, today, in_year)


def _season(match: re.Match[str], today: date) -> Days:
    return spans.part_of(
        _recurring(match, today, lambda year: spans.season(year, _SEASONS[match["name"]])), _part(match)
    )


def _holiday(match: re.Match[str], today: date) -> Days:
    month, day, count = _HOLIDAYS[match["name"]]
    return _recurring(match, today, lambda year: spans.days(date(year, month, day), count))


def _quarter_or_half(match: re.Match[str], today: date) -> Days:
    count = 3 if (match["letter"] or match["unit"])[0] == "q" else 6
    number = int(match["number"]) if match["number"] else _ORDINALS[match["ordinal"]]
    year = int(match["year"]) if match["year"] else _year(match, today)
    return spans.yearly(today, year, lambda year: spans.months(year, (number - 1) * count + 1, count))


_RULES = [
    Rule(
        "today tonight this",
        r"\b(?:(?:earlier )?today|tonight|this (?:morning|afternoon|evening))\b(?!\()",
        spans.days_back(0, 0),
    ),
    Rule("yesterday", rf"\byesterday{_HOUR}\b", spans.days_back(1, 1)),
    Rule("night", r"(?<!the )\blast night\b", spans.days_back(0, 1)),
    Rule("before", r"\b(?:the )?(?:day before yesterday|night before last)\b", spans.days_back(2, 2)),
    Rule("other", r"\bthe other (?:day|night)\b", spans.days_back(1, 7)),
    Rule("recent lately", r"\b(?:(?<!least )(?<!most )recently|lately|recent days)\b", spans.days_back(0, 14)),
    Rule("while long", r"\b(?:a (?:little )?while (?:ago|back)|not long ago)\b", spans.days_back(2, 60)),
    Rule(
        "ago back",
        rf"\b(?<!\d )(?:(?:about|roughly|almost|nearly) )?{_AMOUNT}{_UNIT}"
        r"(?P<half> and a half)?(?: or so)? (?:ago|back(?! to\b| of))\b",
        _ago,
    ),
    Rule(
        "past last previous recent",
        r"\b(?:(?:the|these|this) )?"
        r"(?:past|recent|(?:last|previous)(?= \d| \w+ (?:of )?\w+s\b)|(?<=in the )last|(?<=over the )last) "
        rf"{_AMOUNT}{_UNIT}\b{_ALONE}",
        _past,
    ),
    Rule(
        "week month quarter year",
        rf"\b(?:earlier )?{_PART}(?:(?P<which>this|(?<!the )last|(?:the )?previous) (?P<unit>week|month|quarter|year)"
        rf"|(?:the )?(?P<before_last>week|month|year) before last)\b{_ALONE}",
        _period,
    ),
    Rule(
        "week month year",
        r"\b(?:the )?(?P<part>beginning|start|middle|end) of the (?P<unit>week|month|year)\b",
        lambda match, today: spans.latest_part(today, cast(Unit, match["unit"]), _part(match)),
    ),
    Rule(
        " ".join(_WEEKDAYS) + " weekend",
        rf"\b(?<!every )(?<!each )(?:the (?=weekend))?{_WHICH}"
        r"(?P<name>(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend"
        rf"|(?(which)|(?<=on ))(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun))\b{_HOUR}"
        r"(?:,? (?:of )?(?P<anchor>last|this) week\b)?",
        _weekday,
        "week",
        doubt="(?:the )?weekend",
    ),
    Rule(
        _MONTH_CUES,
        rf"\b(?:[a-z]{{3,6}}day,? )?{_MONTH}\.? (?:the )?{_DAY}"
        rf"(?:(?: ?[-–] ?| to )(?P<until>\d\d?)(?:st|nd|rd|th)?\b(?! (?:{'|'.join(_MONTHS)})))?"
        rf"(?![:.]\d|{_MEASURED}){_YEAR}",
        _date,
        "year",
        doubt=r"(?:may|march) \d+ (?:be|of|[a-z]+s)\b",
    ),
    Rule(
        _MONTH_CUES,
        rf"\b(?:[a-z]{{3,6}}day,? )?(?:the )?{_DAY}"
        rf"(?:(?: ?[-–] ?| to | and )(?P<until>\d\d?)(?:st|nd|rd|th)?)? (?:of )?{_MONTH}{_YEAR}",
        _date,
        "year",
        doubt=r"[\w ]*?\d (?:may|dec|oct) [a-z]",
    ),
    Rule(
        _MONTH_CUES,
        rf"\b(?:(?:the )?(?P<week>{'|'.join(_ORDINALS)}|[1-5](?:st|nd|rd|th)) week "
        rf"(?:of|in) )?{_PART}{_WHICH}{_MONTH}{_YEAR}",
        _whole_month,
        "year",
        # Alone, these are also verbs, names and abbreviations.
        doubt=r"(?:this (?=may [a-z]))?(?:[a-z]{3,4}|march|april|august)\b"
        r"(?<!july)(?<!last)(?<!this)(?<!late)(?<!the)(?<!mid)(?<!end)"
        r"(?<!next)(?!,? (?:of )?(?:\d{4}|last year|this year))",
    ),
    Rule(
        " ".join(_SEASONS),
        rf"\b{_PART}(?:the )?{_WHICH}(?P<name>{'|'.join(_SEASONS)})\b"
        r"(?! (?:boot|back|cloud|data|security|mvc|framework|app|bean|through))"
        rf"{_YEAR}(?(which)|(?(anchor)|(?(part)|(?<!in spring))))",
        _season,
        "year",
        doubt=r"(?:the )?(?:spring|summer|autumn|fall|winter)(?!,? (?:of )?(?:\d{4}|last year|this year))",
    ),
    Rule(
        "christmas halloween thanksgiving new",
        rf"\b{_WHICH}(?P<name>{'|'.join(_HOLIDAYS)})(?:'s)?(?: eve| day)?\b{_YEAR}",
        _holiday,
        "year",
        doubt=r"(?!last|this)(?![a-z' ]{8,16}\d{4})",
    ),
    Rule(
        "q1 q2 q3 q4 h1 h2 quarter half",
        r"\b(?:(?P<year>20\d\d)[ -]?)?"
        r"(?:(?P<letter>q|h(?=[12],? 20\d\d))(?P<number>[1-4])\b(?! ?(?:quant|gguf|量化|模型))"
        r"|(?:the )?(?P<ordinal>first|second|third|fourth) "
        rf"(?P<unit>quarter|half(?= of (?:20|\w+ year)))(?: of the year)?){_YEAR}{_ALONE}",
        _quarter_or_half,
        "year",
    ),
    Rule(
        "19 20",
        rf"\b{_PART}(?P<anchor>199\d|20\d\d)\b(?!{_MEASURED}| ?年)",
        lambda match, today: spans.part_of(spans.begun_year(today, int(match["anchor"])), _part(match)),
        doubt=r"\d",
    ),
    Rule(
        "1st 2nd 3rd th",
        r"\bthe (?P<day>\d\d?)(?:st|nd|rd|th)\b(?= ?(?:$|[^ a-z]|(?:we|i|you|about|when|to|and|at|what)\b))",
        lambda match, today: spans.day_of_month(today, int(match["day"])),
        "month",
        doubt="",
    ),
    Rule(
        "19 20",
        r"(?<!\d)(?P<anchor>(?:19|20)\d\d)([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)(?:[t ]\d\d?:\d\d(?::\d\d)?z?)?",
        _date,
    ),
    Rule("20", r"\b(?P<anchor>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)\b", _date, doubt=r"(?<=.)|\d{8}."),
    Rule("19 20", r"\b(\d\d?)([-/.])(\d\d?)\2(?P<anchor>(?:19|20)\d\d)\b", _year_last),
    Rule(
        "20",
        r"\b(20\d\d)[-/](0[1-9]|1[0-2])\b(?![-/]\d)",
        lambda match, _today: spans.months(int(match[1]), int(match[2])),
    ),
    Rule(
        "/",
        r"\b(?P<month>\d\d?)/(?P<day>\d\d?)(?P<anchor>)\b(?= ?(?:$|[^ a-z/]|(?:we|i|you|about|to)\b))",
        _date,
        "year",
        doubt="",
    ),
]

GRAMMAR = Grammar(
    _RULES,
    lead=r"(?:\b(?:(?:back |sometime |earlier )?(?:in|on|during|around)"
    r"|over|within|throughout|as of|(?P<opens>from|between)"
    r"|(?:on )?the (?:morning|afternoon|evening|night) of|(?P<since>(?:ever )?since)|(?:(?:[io]n )?"
    r"(?:(?P<eve>the (?:day|night))|(?P<week>the week)) )?(?P<before>before)|(?P<after>after)) )?$",
    joint=r" (?:to|through|thru|until|till|(?P<and>and)) | ?[-–—~] ?",
    tail=r"(?P<since> (?:(?:to|until|till) now|onwards?)\b)|'s\b",
)
