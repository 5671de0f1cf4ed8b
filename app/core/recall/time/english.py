"""The patterns for times in English and for dates in figures. They read lower-cased text.

The functions in `english_readers` read the named groups. The group `anchor` holds the words that fix a recurring time
to one year or week, such as "2025" in "May 2025".
"""

from app.core.recall.time import english_readers as readers
from app.core.recall.time.grammar import ALWAYS, Grammar, Rule, days_back

_MONTH_CUES = " ".join(readers.MONTHS)
_MONTH_ABBREVIATIONS = "|".join(readers.MONTHS)
_SEASONS = "|".join(readers.SEASONS)
_HOLIDAYS = "|".join(readers.HOLIDAYS)
_ORDINALS = "|".join(readers.ORDINALS)
_AMOUNT_WORDS = "|".join(readers.AMOUNTS)

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_ORDINAL_SUFFIX = "(?:st|nd|rd|th)"
_DAY = rf"(?P<day>\d\d?){_ORDINAL_SUFFIX}?\b"
_LAST_DAY = rf"(?P<until>\d\d?){_ORDINAL_SUFFIX}?"
_OPTIONAL_WEEKDAY = r"(?:[a-z]{3,6}day,? )?"
# ", 2025", " of last year"
_OPTIONAL_YEAR = r"(?:(?:,? ?(?:of |in )?)(?P<anchor>(?:1\d|20)\d\d\b|(?:last|this) year\b))?"
_OPTIONAL_WHICH = r"(?:(?P<which>last|this past|this|next) )?"
# "early ", "mid-", "the end of "
_OPTIONAL_PART = r"(?:(?:the )?(?P<part>early|mid|late|(?:beginning|start|middle|end) of)(?: in)?[ -]?)?"
_OPTIONAL_TIME_OF_DAY = r"(?: (?:morning|afternoon|evening|night))?"
_UNIT = r"(?P<unit>minute|hour|day|week|fortnight|month|quarter|year)s?"
_NUMBER = rf"(?:\d{{1,3}}(?:\.5)?|{_AMOUNT_WORDS})"
# "3 ", "a couple of ", "two or three ", "half a "
_OPTIONAL_AMOUNT = rf"(?:an? )?(?:(?P<least>{_NUMBER})(?:(?: or | to |-)(?P<most>{_NUMBER}))?(?: of| an?)? ?)?"
# After a number, these show that it is a quantity.
_MEASUREMENT_UNIT = r" ?(?:%|ms|px|[kmg]b|bytes|bits|tokens|steps|lines|rows|files|items|times|seconds|x)\b"
# Rules out phrases such as "the last day of a sprint".
_NO_OF_AFTER = r"(?! of\b)"
_NO_YEAR_AFTER = r"(?!,? (?:of )?(?:\d{4}|last year|this year))"

_FIXED_PHRASES = [
    Rule(
        cues="today tonight this",
        # The bracket rules out `date.today()`.
        pattern=r"\b(?:(?:earlier )?today|tonight|this (?:morning|afternoon|evening))\b(?!\()",
        read=days_back(0, 0),
    ),
    Rule(cues="yesterday", pattern=rf"\byesterday{_OPTIONAL_TIME_OF_DAY}\b", read=days_back(1, 1)),
    Rule(cues="night", pattern=r"(?<!the )\blast night\b", read=days_back(0, 1)),
    Rule(cues="before", pattern=r"\b(?:the )?(?:day before yesterday|night before last)\b", read=days_back(2, 2)),
    Rule(cues="other", pattern=r"\bthe other (?:day|night)\b", read=days_back(1, 7)),
    Rule(
        cues="recent lately",
        pattern=r"\b(?:(?<!least )(?<!most )recently|lately|recent days)\b",
        read=days_back(0, 14),
    ),
    Rule(cues="while long", pattern=r"\b(?:a (?:little )?while (?:ago|back)|not long ago)\b", read=days_back(2, 60)),
]

_RELATIVE_TIMES = [
    # "three days ago", "about a month and a half back"
    Rule(
        cues="ago back",
        pattern=(
            r"\b(?<!\d )(?:(?:about|roughly|almost|nearly) )?"
            rf"{_OPTIONAL_AMOUNT}{_UNIT}(?P<half> and a half)?(?: or so)?"
            r" (?:ago|back(?! to\b| of))\b"
        ),
        read=readers.read_ago,
    ),
    # "the past week", "the last 10 days"
    Rule(
        cues="past last previous recent",
        pattern=(
            r"\b(?:(?:the|these|this) )?"
            r"(?:past|recent"
            r"|(?:last|previous)(?= \d| \w+ (?:of )?\w+s\b)"  # only with an amount: "last week" is a calendar week
            r"|(?<=in the )last|(?<=over the )last) "
            rf"{_OPTIONAL_AMOUNT}{_UNIT}\b{_NO_OF_AFTER}"
        ),
        read=readers.read_past,
    ),
    # "this week", "the end of last month", "the year before last"
    Rule(
        cues="week month quarter year",
        pattern=(
            rf"\b(?:earlier )?{_OPTIONAL_PART}"
            # "The last week" is not matched, because it need not be a calendar week.
            r"(?:(?P<which>this|(?<!the )last|(?:the )?previous) (?P<unit>week|month|quarter|year)"
            r"|(?:the )?(?P<before_last>week|month|year) before last)"
            rf"\b{_NO_OF_AFTER}"
        ),
        read=readers.read_calendar_period,
    ),
    # "the start of the month"
    Rule(
        cues="week month year",
        pattern=r"\b(?:the )?(?P<part>beginning|start|middle|end) of the (?P<unit>week|month|year)\b",
        read=readers.read_part_of_period,
    ),
    # "last Friday", "on Wed", "Wednesday last week", "the weekend"
    Rule(
        cues=" ".join([*readers.WEEKDAYS, "weekend"]),
        pattern=(
            rf"\b(?<!every )(?<!each )(?:the (?=weekend))?{_OPTIONAL_WHICH}"
            r"(?P<name>(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend"
            r"|(?(which)|(?<=on ))(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun))"  # short only after "last", "on", …
            rf"\b{_OPTIONAL_TIME_OF_DAY}"
            r"(?:,? (?:of )?(?P<anchor>last|this) week\b)?"
        ),
        read=readers.read_weekday,
        cycle="week",
        ambiguous_if="(?:the )?weekend",
    ),
]

_CALENDAR_TIMES = [
    # "May 4th", "Monday, May 4, 2026", "October 1-7"
    Rule(
        cues=_MONTH_CUES,
        pattern=(
            rf"\b{_OPTIONAL_WEEKDAY}{_MONTH}\.? (?:the )?{_DAY}"
            rf"(?:(?: ?[-–] ?| to ){_LAST_DAY}\b(?! (?:{_MONTH_ABBREVIATIONS})))?"
            rf"(?![:.]\d|{_MEASUREMENT_UNIT}){_OPTIONAL_YEAR}"
        ),
        read=readers.read_date,
        cycle="year",
        # "may 2 threads share it"
        ambiguous_if=r"(?:may|march) \d+ (?:be|of|[a-z]+s)\b",
    ),
    # "4 May 2023", "the 4th of May", "1-7 October"
    Rule(
        cues=_MONTH_CUES,
        pattern=(
            rf"\b{_OPTIONAL_WEEKDAY}(?:the )?{_DAY}"
            rf"(?:(?: ?[-–] ?| to | and ){_LAST_DAY})?"  # the end of a range
            rf" (?:of )?{_MONTH}{_OPTIONAL_YEAR}"
        ),
        read=readers.read_date,
        cycle="year",
        # "step 4 may fail"
        ambiguous_if=r"[\w ]*?\d (?:may|dec|oct) [a-z]",
    ),
    # "November", "mid-June", "last March", "the first week of August 2023"
    Rule(
        cues=_MONTH_CUES,
        pattern=(
            rf"\b(?:(?:the )?(?P<week>{_ORDINALS}|[1-5]{_ORDINAL_SUFFIX}) week (?:of|in) )?"
            rf"{_OPTIONAL_PART}{_OPTIONAL_WHICH}{_MONTH}{_OPTIONAL_YEAR}"
        ),
        read=readers.read_month,
        cycle="year",
        # On their own, the short names and these three are also verbs, people's names and abbreviations.
        ambiguous_if=(
            r"(?:this (?=may [a-z]))?(?:[a-z]{3,4}|march|april|august)\b"
            r"(?<!july)(?<!last)(?<!this)(?<!late)(?<!the)(?<!mid)(?<!end)(?<!next)"  # short words that are clear
            rf"{_NO_YEAR_AFTER}"
        ),
    ),
    # "last summer", "the winter of 2025"
    Rule(
        cues=" ".join(readers.SEASONS),
        pattern=(
            rf"\b{_OPTIONAL_PART}(?:the )?{_OPTIONAL_WHICH}(?P<name>{_SEASONS})\b"
            r"(?! (?:boot|back|cloud|data|security|mvc|framework|app|bean|through))"  # "Spring Boot", "fall back"
            rf"{_OPTIONAL_YEAR}"
            r"(?(which)|(?(anchor)|(?(part)|(?<!in spring))))"  # on its own, "in Spring" is about the framework
        ),
        read=readers.read_season,
        cycle="year",
        ambiguous_if=rf"(?:the )?(?:{_SEASONS}){_NO_YEAR_AFTER}",
    ),
    # "last Christmas", "New Year's Eve 2025"
    Rule(
        cues="christmas halloween thanksgiving new",
        pattern=rf"\b{_OPTIONAL_WHICH}(?P<name>{_HOLIDAYS})(?:'s)?(?: eve| day)?\b{_OPTIONAL_YEAR}",
        read=readers.read_holiday,
        cycle="year",
        # Without "last", "this" or a year, a holiday may be the topic.
        ambiguous_if=r"(?!last|this)(?![a-z' ]{8,16}\d{4})",
    ),
    # "Q3", "2026Q3", "H1 2026", "the first half of 2026"
    Rule(
        cues="q1 q2 q3 q4 h1 h2 quarter half",
        pattern=(
            r"\b(?:(?P<year>20\d\d)[ -]?)?"
            r"(?:(?P<letter>q|h(?=[12],? 20\d\d))(?P<number>[1-4])\b"
            r"(?! ?(?:quant|gguf|量化|模型))"  # Q4 is also a level of quantisation
            r"|(?:the )?(?P<ordinal>first|second|third|fourth) "
            r"(?P<unit>quarter|half(?= of (?:20|\w+ year)))(?: of the year)?)"
            rf"{_OPTIONAL_YEAR}{_NO_OF_AFTER}"
        ),
        read=readers.read_quarter_or_half,
        cycle="year",
    ),
    # "2025", "late 2025"
    Rule(
        cues="19 20",
        pattern=rf"\b{_OPTIONAL_PART}(?P<anchor>199\d|20\d\d)\b(?!{_MEASUREMENT_UNIT}| ?年)",
        read=readers.read_year,
        ambiguous_if=r"\d",
    ),
    # "the 15th", but not "the 3rd argument"
    Rule(
        cues="1st 2nd 3rd th",
        pattern=(
            rf"\bthe (?P<day>\d\d?){_ORDINAL_SUFFIX}\b"
            r"(?= ?(?:$|[^ a-z]|(?:we|i|you|about|when|to|and|at|what)\b))"
        ),
        read=readers.read_day_of_month,
        cycle="month",
        ambiguous_if=ALWAYS,
    ),
]

_DATES_IN_FIGURES = [
    # "2026-05-04", "2026/5/4", "2026-05-04T10:30"
    Rule(
        cues="19 20",
        pattern=(
            r"(?<!\d)(?P<anchor>(?:19|20)\d\d)(?P<separator>[-/.])(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)(?!\d)"
            r"(?:[t ]\d\d?:\d\d(?::\d\d)?z?)?"
        ),
        read=readers.read_date,
    ),
    # "20260504"
    Rule(
        cues="20",
        pattern=r"\b(?P<anchor>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)\b",
        read=readers.read_date,
        # Unless it is the whole text, it may be any number.
        ambiguous_if=r"(?<=.)|\d{8}.",
    ),
    # "11/15/2026", "15.11.2026"
    Rule(
        cues="19 20",
        pattern=r"\b(?P<first>\d\d?)(?P<separator>[-/.])(?P<second>\d\d?)(?P=separator)(?P<anchor>(?:19|20)\d\d)\b",
        read=readers.read_date_with_year_last,
    ),
    # "2026-11"
    Rule(
        cues="20",
        pattern=r"\b(?P<year>20\d\d)[-/](?P<month>0[1-9]|1[0-2])\b(?![-/]\d)",
        read=readers.read_month_in_figures,
    ),
    # "11/15", but not "3/4 of the rows". The group `anchor` is empty, which tells `read_date` that there is no year.
    Rule(
        cues="/",
        pattern=r"\b(?P<month>\d\d?)/(?P<day>\d\d?)(?P<anchor>)\b(?= ?(?:$|[^ a-z/]|(?:we|i|you|about|to)\b))",
        read=readers.read_date,
        cycle="year",
        ambiguous_if=ALWAYS,
    ),
]

GRAMMAR = Grammar(
    rules=_FIXED_PHRASES + _RELATIVE_TIMES + _CALENDAR_TIMES + _DATES_IN_FIGURES,
    prefix=(
        r"(?:\b(?:"
        r"(?:back |sometime |earlier )?(?:in|on|during|around)|over|within|throughout|as of"
        r"|(?P<range_start>from|between)"
        r"|(?:on )?the (?:morning|afternoon|evening|night) of"
        r"|(?P<since>(?:ever )?since)"
        r"|(?:(?:[io]n )?(?:(?P<day_before>the (?:day|night))|(?P<week_before>the week)) )?(?P<before>before)"
        r"|(?P<after>after)"
        r") )?$"
    ),
    range_separator=r" (?:to|through|thru|until|till|and) | ?[-–—~] ?",
    suffix=r"(?P<since> (?:(?:to|until|till) now|onwards?)\b)|'s\b",
)
