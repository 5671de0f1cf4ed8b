"""Parses a query into a question: its time phrase, its quotations, its intent and the terms to look for.

A run is an unbroken sequence of Chinese characters, and a pair is two neighbours in it. A function character is a
particle, pronoun, preposition or conjunction, such as 的.
"""

import re
from datetime import date

from msgspec import Struct

from app.core import limits
from app.core.clock import DayRange
from app.core.errors import UserError
from app.core.i18n import _
from app.core.recall.time.phrases import find_time_phrase
from app.core.recall.words import Specificity, Word, character_pairs, specificity_of
from app.core.text.terms import CJK, CJK_RUN, analyzer, normalized, parts_of, simplified, terms_of
from app.core.text.vocabulary import EVERYDAY_CHINESE, FUNCTION_CHARACTERS

# The weights of a question's terms, before their rarity is counted.
FULL_WEIGHT = 1.0
EVERYDAY_WORD_WEIGHT = 0.7
IDENTIFIER_PART_WEIGHT = 0.6
PAIR_WITH_FUNCTION_CHARACTER_WEIGHT = 0.5
CHARACTER_IN_PAIR_WEIGHT = 0.3
TIME_PHRASE_WEIGHT = 0.3

# Up to this many capitalised words may be one name. More of them are a heading, whose capitals mean nothing.
MAX_CAPITALISED_NAME_WORDS = 3
# How far before a word to look for the end of the previous sentence.
SENTENCE_END_LOOKBACK_CHARS = 4

# The characters that say nothing about a topic, as in 昨天聊了些什么 ("what did we talk about yesterday").
_TOPICLESS_CHARACTERS = FUNCTION_CHARACTERS | set("做干忙聊说谈问些事点讲")

# A request to search harder, such as "carefully" or 别漏 ("miss nothing").
_THOROUGH = re.compile(
    r"""
    仔细地?[找想查搜看]* | 完整地 | 完整(?![性的]) | (?:别|不要)遗?漏掉? | 好好[想找]+ | 好好(?=回忆)
    | \b(?:carefully|thoroughly)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Words that only frame a question, such as 还记得 ("do you remember").
_CHINESE_FRAMING = re.compile(
    r"""
    那一?[次回天] | 之前 | 以前 | 先前 | 当时 | 曾经 | 来着                       # "back then"
    | 还?记不记得 | 还?记得 | 想一?想 | 想得?起来? | 回[忆想]                     # "remember"
    | [找查搜看]一下 | 找找 | 查查 | 帮我 | 请问 | 告诉我                         # "please look up"
    | [说问聊提讲谈]到?过 | [说问聊提讲]的 | 讨论[过的了] | 提到                  # "talked about"
    | [聊说问做干忙谈]了 | 做过                                                   # "did"
    | 那个 | 这个 | 那些 | 这些 | 那件事 | 的事情?(?![件务]) | 我们 | 咱们 | 你们  # "that thing", "we"
    | 有没有 | 是不是 | 是否 | 为什么 | 什么时候 | 什么样? | 怎么[样办]? | 怎样    # question words
    | 如何 | 为何 | 多少 | 哪一?[个些里儿种年位] | 一下 | 关于 | 啥 | 咋 | 谁
    """,
    re.VERBOSE,
)
# The same in English, such as "do you remember", or the "talked about" of "we talked about".
_ENGLISH_FRAMING = re.compile(
    r"""
    \b(?:
        (?:do|can|could)\ you\ (?:still\ )?(?:remember|recall|find|tell\ me)
        | remind\ me | that\ time | earlier | previously
        | (?: (?<=\bwe\ ) | (?<=\bi\ ) | (?<=\byou\ ) )
          (?: ever\  | once\  )?
          (?:
              (?:talk|chat|work)(?:t?ed|ing)?\ (?:about|on)
              | discuss(?:ed)? | mention(?:ed)? | ask(?:ed)? | said | say | told | tell
          )
        | ^(?:remember|recall)
        | happened
    )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# For example "command", "we ran" or 执行过 ("executed").
_ABOUT_COMMANDS = re.compile(r"\bcommands?\b|\b(?:i|we|you) r[au]n\b|命令|[跑执运]行?[过了的]", re.IGNORECASE)
# For example "changed" or 改过 ("edited").
_ABOUT_EDITS = re.compile(r"\b(?:chang|edit|modifi|touch)(?:e|ed|y)?\b|[改动][过了的]|修改|编辑", re.IGNORECASE)
# For example "last time" or 上次, but not 上回滚, where 回滚 means "roll back".
_ABOUT_LATEST = re.compile(
    r"""
    上一?[次回](?![滚退]) | 刚才 | 到哪[里儿]?了
    | \b(?: last\ time | (?:leave|left)\ off | where\ were\ we )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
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
    # The words that are not Chinese.
    words: list[Word] = []
    # The unbroken runs of Chinese characters, in simplified script.
    chinese_runs: list[str] = []
    # The words and runs that the person is told were looked for.
    display_words: list[str] = []
    # Text that a hit must contain exactly.
    quotations: list[str] = []
    # The time phrase as it was typed, the days that it means, and the query without it.
    time_phrase: str = ""
    days: DayRange | None = None
    undated_query: str = ""
    # It asks for a careful search.
    thorough: bool = False
    # It says "last time", which with nothing else asks for the latest conversations.
    about_latest: bool = False
    # It asks for a command that was run, or for a change to a file.
    about_actions: bool = False

    @property
    def is_only_time(self) -> bool:
        """Whether it names a time and no topic, like "what did we do yesterday?"."""
        names_time = self.days is not None or self.about_latest
        if not names_time or self.quotations:
            return False
        if any(word.specificity != Specificity.EVERYDAY for word in self.words):
            return False
        return not any(map(_names_topic, self.chinese_runs))


def understand(query: str, today: date) -> Question:
    """Parse a query. Raises `UserError` if it is empty or too long."""
    if len(query) > limits.QUERY_CHARS:
        raise UserError(_("A query holds at most {limit:,} characters. Shorten it.").format(limit=limits.QUERY_CHARS))
    if not query.strip():
        raise UserError(_("The query is empty. Give some words to look for."))

    question = Question(undated_query=query)
    _take_time_phrase(question, query, today)
    text = normalized(question.undated_query)
    question.quotations = _quotations_in(text)
    topic = _take_intent(question, _QUOTATION.sub(" ", text))
    topic_with_quotations = " ".join([topic, *question.quotations])
    _add_tokens(question, topic_with_quotations, among_chinese=bool(CJK_RUN.search(text)))

    if not (question.terms or question.days or question.quotations or question.about_latest):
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
    question.time_phrase = query[phrase.start : phrase.end].strip()
    question.undated_query = f"{before} {after}".strip()


def _quotations_in(text: str) -> list[str]:
    quotations = [match["straight"] or match["curly"] for match in _QUOTATION.finditer(text)]
    return [quotation.strip() for quotation in quotations if quotation.strip()]


def _take_intent(question: Question, text: str) -> str:
    """Set the question's flags from `text`, and return the text without the words that only frame the question."""
    text = CJK_RUN.sub(lambda run: simplified(run[0]), text)
    text, thorough_count = _THOROUGH.subn(" ", text)
    question.thorough = thorough_count > 0
    question.about_actions = bool(_ABOUT_COMMANDS.search(text) or _ABOUT_EDITS.search(text))
    # A comma takes the place of a phrase, so that the next word does not seem to open a sentence.
    text, latest_count = _ABOUT_LATEST.subn(" , ", text)
    question.about_latest = latest_count > 0
    if not text.isascii():
        text = _CHINESE_FRAMING.sub(" ", text)
    return _ENGLISH_FRAMING.sub(" , ", text)


def _add_tokens(question: Question, text: str, *, among_chinese: bool) -> None:
    """Add the words and Chinese runs of `text` to the question, with their terms."""
    is_heading = text.istitle() and len(text.split()) > MAX_CAPITALISED_NAME_WORDS
    capitals_mark_names = not text.isupper() and not is_heading
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match["chinese"]:
            was_added = _add_chinese_run(question, simplified(token))
        else:
            is_capitalised = capitals_mark_names and token[0].isupper() and not _opens_sentence(text, match.start())
            was_added = _add_word(question, token, looks_like_name=is_capitalised or among_chinese)
            if was_added and _IN_SINGLE_QUOTES.fullmatch(text, max(match.start() - 1, 0), match.end() + 1):
                question.words[-1].specificity = Specificity.QUOTED
        display_word = token.strip("".join(FUNCTION_CHARACTERS))
        if was_added and display_word not in question.display_words:
            question.display_words.append(display_word)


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


def _add_chinese_run(question: Question, run: str) -> bool:
    """Add a run, with its characters and their pairs as terms. Returns False if it has only function characters."""
    pairs = character_pairs(run)
    weights: dict[str, float] = {}
    for position, character in enumerate(run):
        if character in FUNCTION_CHARACTERS:
            continue
        # The one or two pairs that hold this character.
        own_pairs = pairs[max(position - 1, 0) : position + 1]
        content_pairs = [pair for pair in own_pairs if FUNCTION_CHARACTERS.isdisjoint(pair)]
        weights[character] = CHARACTER_IN_PAIR_WEIGHT if content_pairs else FULL_WEIGHT
        for pair in own_pairs:
            weights[pair] = FULL_WEIGHT if pair in content_pairs else PAIR_WITH_FUNCTION_CHARACTER_WEIGHT
    if not weights:
        return False
    for term, weight in weights.items():
        _add_term(question, term, weight)
    question.chinese_runs.append(run)
    return True


def _add_term(question: Question, term: str, weight: float) -> None:
    question.terms[term] = max(question.terms.get(term, 0), weight)


def _names_topic(run: str) -> bool:
    """Whether a Chinese run has anything besides everyday words and characters that say nothing about a topic."""
    # Everyday words are overwritten with a function character. The run keeps its length, so the positions hold.
    for start in range(len(run) - 1):
        pair = run[start : start + 2]
        if pair in EVERYDAY_CHINESE:
            run = run.replace(pair, "的的")
    return not _TOPICLESS_CHARACTERS.issuperset(run)
