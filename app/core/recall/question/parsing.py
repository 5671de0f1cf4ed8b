"""Parses a query into a question: its time phrase, its quotations, its intent and the terms to look for."""

import re
from datetime import date

from msgspec import Struct

from app.core import limits
from app.core.clock import DayRange
from app.core.errors import UserError
from app.core.i18n import _
from app.core.recall.question import chinese, errors
from app.core.recall.question.framing import Intent, names_an_action, split_framing, split_speaker
from app.core.recall.question.words import Specificity, Word, specificity_of
from app.core.recall.time.phrases import find_time_phrase
from app.core.records import ActionKind
from app.core.text.terms import CJK, CJK_RUN, analyzer, normalized, parts_of, simplified, terms_of
from app.core.text.vocabulary import TALK_WORDS, WORK_WORDS

# The weights of a question's terms, before their rarity is counted.
FULL_WEIGHT = 1.0
EVERYDAY_WORD_WEIGHT = 0.7
IDENTIFIER_PART_WEIGHT = 0.6
TIME_PHRASE_WEIGHT = 0.3

# A question of up to this many key words is read as keywords, each of which was chosen with care.
MAX_KEYWORDS = 3
# Up to this many capitalised words may be one name. More of them are a heading, whose capitals mean nothing.
MAX_CAPITALISED_NAME_WORDS = 3
# How far before a word to look for the end of the previous sentence.
SENTENCE_END_LOOKBACK_CHARS = 4

# The name of a weekday, such as "Monday" or "fridays?".
_WEEKDAY = re.compile(r"\W*(?:mon|tues|wednes|thurs|fri|satur|sun)days?\W*", re.IGNORECASE)
# Text in double quotes, unless they belong to code, as in `name="value"` or `row["id"]`.
_QUOTATION = re.compile(
    r"""
    (?<![A-Za-z0-9=(\[{]) "(?P<straight>[^"\n]+)"
    | “(?P<curly>[^”\n]+)”
    """,
    re.VERBOSE,
)
# One word in single quotes or backticks, such as 'yaml'.
_IN_SINGLE_QUOTES = re.compile(r"['`‘][A-Za-z_-]+['`’]")
# A run of Chinese characters, or one word such as "port", "src/a-b.py" or "C++".
_TOKEN = re.compile(
    rf"""
    (?P<chinese>[{CJK}]+)
    | [^\W_{CJK}]+                      # letters and digits
      (?: [_./\\-]+ [^\W_{CJK}]+ )*     # further parts of an identifier or a path
      (?: \+\+ | \# )?
    """,
    re.VERBOSE,
)


class Question(Struct):
    """What a query asks for."""

    # The terms to look for, each with its weight.
    terms: dict[str, float] = {}
    # Terms that only help to rank, such as the line number in a pasted error. Nothing is blamed for lacking them.
    hints: list[str] = []
    # The words in the order in which they were asked, without function words. Chinese is in simplified script.
    words: list[Word] = []
    # Text that a hit must contain exactly.
    quotations: list[str] = []
    # The time phrase as it was typed, the days that it means, and the query without it.
    time_phrase: str = ""
    days: DayRange | None = None
    undated_query: str = ""
    # The time comes every year, and no year was said.
    lacks_year: bool = False
    # It is, or it quotes, what a program wrote when it failed.
    is_error: bool = False
    intent: Intent = Intent()

    @property
    def key_words(self) -> list[Word]:
        """The words that carry the question. Everyday words do so only if there are no others."""
        return [word for word in self.words if word.specificity > Specificity.EVERYDAY] or self.words

    @property
    def is_only_time(self) -> bool:
        """Whether it names a time and no topic, like "what did we do yesterday?"."""
        names_time = self.days is not None or self.intent.about_latest
        return names_time and not self._has_topic_above(Specificity.EVERYDAY)

    @property
    def names_no_topic(self) -> bool:
        """Whether all that it asks for is a list: it is empty, or it names only a time."""
        return self.is_only_time or not (self.terms or self.quotations or self.hints)

    @property
    def listed_work(self) -> ActionKind | None:
        """The kind of work that it asks for, if it names only that and some days."""
        texts = {word.text.lower() for word in self.words}
        topic_texts = {word.text.lower() for word in self.words if word.specificity > Specificity.EVERYDAY}
        for kind, work_words in WORK_WORDS.items():
            if self.days and not self.quotations and texts & work_words and topic_texts <= work_words:
                return kind
        return None

    @property
    def is_vague(self) -> bool:
        """Whether it has only ordinary words, which the talk that it asks about may well lack."""
        return not self._has_topic_above(Specificity.ORDINARY)

    def _has_topic_above(self, specificity: Specificity) -> bool:
        topic_words = [word for word in self.words if word.text.lower() not in TALK_WORDS]
        return bool(self.quotations) or any(word.specificity > specificity for word in topic_words)


def understand(query: str, today: date) -> Question:
    """Parse a query. Raises `UserError` if it is empty or too long."""
    if len(query) > limits.QUERY_CHARS:
        raise UserError(_("A query holds at most {limit:,} characters. Shorten it.").format(limit=limits.QUERY_CHARS))
    if not query.strip():
        raise UserError(_("The query is empty. Give some words to look for."))

    question = Question(undated_query=query)
    question.is_error = errors.is_error(_QUOTATION.sub(" ", query))
    if question.is_error:
        question.undated_query, incidental = errors.split_incidental(query)
        question.hints = terms_of(incidental)
    _take_time_phrase(question, question.undated_query, today)
    text = normalized(question.undated_query)
    question.quotations = _quotations_in(text)
    topic, speaker = split_speaker(_QUOTATION.sub(" ", text))
    topic, question.intent = split_framing(topic)
    if question.is_error:
        question.intent = question.intent._replace(about_errors=True)
    topic_with_quotations = " ".join([topic, *question.quotations])
    _add_tokens(question, topic_with_quotations, among_chinese=bool(CJK_RUN.search(text)))
    for word in question.words:
        if names_an_action(word.text):
            word.specificity = Specificity.EVERYDAY
    if speaker:
        _add_speaker(question, speaker)

    if not (question.terms or question.days or question.quotations or question.intent.about_latest):
        # The framing words are all there is, so they are what the person is looking for.
        _add_tokens(question, text, among_chinese=False)
        if not question.terms:
            question.quotations = [text.strip()]
    if question.time_phrase.isascii() or any(map(str.isdigit, question.time_phrase)):
        # A date may also be what was talked about: "the deadline on March 15".
        date_terms = dict.fromkeys(terms_of(question.time_phrase), TIME_PHRASE_WEIGHT)
        question.terms = date_terms | question.terms
    return question


def _take_time_phrase(question: Question, query: str, today: date) -> None:
    # On its own, a weekday is a word to look for and not a day.
    if _WEEKDAY.fullmatch(query):
        return
    phrase = find_time_phrase(query, today)
    if not phrase:
        return
    before = query[: phrase.start].strip()
    after = query[phrase.end :].strip()
    question.days = phrase.days
    question.lacks_year = phrase.lacks_year
    question.time_phrase = query[phrase.start : phrase.end].strip()
    question.undated_query = f"{before} {after}".strip()


def _quotations_in(text: str) -> list[str]:
    quotations = [match["straight"] or match["curly"] for match in _QUOTATION.finditer(text)]
    return [quotation.strip() for quotation in quotations if quotation.strip()]


def _add_tokens(question: Question, text: str, *, among_chinese: bool) -> None:
    """Add the words of `text` to the question, with their terms."""
    is_heading = text.istitle() and len(text.split()) > MAX_CAPITALISED_NAME_WORDS
    capitals_mark_names = not text.isupper() and not is_heading
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match["chinese"]:
            _add_chinese_run(question, simplified(token))
            continue
        is_capitalised = capitals_mark_names and token[0].isupper() and not _opens_sentence(text, match.start())
        was_added = _add_word(question, token, looks_like_name=is_capitalised or among_chinese)
        if was_added and _IN_SINGLE_QUOTES.fullmatch(text, max(match.start() - 1, 0), match.end() + 1):
            question.words[-1].specificity = Specificity.QUOTED


def _opens_sentence(text: str, start: int) -> bool:
    before = text[max(start - SENTENCE_END_LOOKBACK_CHARS, 0) : start].rstrip()
    return not before or before.endswith((".", "?", "!", ":"))


def _add_word(question: Question, text: str, *, looks_like_name: bool) -> bool:
    """Add a word and its terms. Returns False if it has no terms, or if the question already has it."""
    terms = list(dict.fromkeys(terms_of(text)))
    parts = analyzer().analyze(" ".join(parts_of(text)) if text.isascii() else text)
    if text.endswith(("++", "#")):
        # Only the last term spells out the suffix. The others would let "C++" match "C".
        terms = terms[-1:]
        parts = terms
    if not terms or any(word.text == text for word in question.words):
        return False
    wholes = [term for term in terms if term not in parts]
    specificity = specificity_of(text, parts, looks_like_name=looks_like_name)
    for term in terms:
        if wholes and term in parts:
            _add_term(question, term, IDENTIFIER_PART_WEIGHT)
        elif specificity == Specificity.EVERYDAY:
            _add_term(question, term, EVERYDAY_WORD_WEIGHT)
        else:
            _add_term(question, term, FULL_WEIGHT)
    question.words.append(Word(text, parts=parts or wholes, wholes=wholes, specificity=specificity))
    return True


def _add_speaker(question: Question, name: str) -> None:
    name = simplified(name)
    parts = chinese.character_pairs(name) if CJK_RUN.match(name) else terms_of(name)
    question.words.append(Word(name, parts=parts, wholes=[], specificity=Specificity.NAME, is_speaker=True))
    for term in parts:
        _add_term(question, term, FULL_WEIGHT)


def _add_chinese_run(question: Question, run: str) -> None:
    words, weights = chinese.read_run(run)
    question.words += [word for word in words if word not in question.words]
    for term, weight in weights.items():
        _add_term(question, term, weight)


def _add_term(question: Question, term: str, weight: float) -> None:
    question.terms[term] = max(question.terms.get(term, 0), weight)
