"""Other terms that stand for a word of the question: forms that stemming misses, translations, and corrections."""

from functools import cache
from string import ascii_lowercase

from app.core.recall.question import glossary
from app.core.recall.question.chinese import character_pairs
from app.core.recall.question.parsing import Question
from app.core.recall.question.words import Specificity, Word
from app.core.recall.words.rarity import Rarity
from app.core.text.ordinary_english import is_ordinary
from app.core.text.terms import CJK_RUN, analyzer

MIN_PREFIX_CHARS = 4
MAX_COMPLETIONS = 20
MIN_TYPO_CHARS = 5
MAX_TYPO_CHARS = 24
# A wrong or extra letter is corrected only in words and names of at least these lengths. Shorter ones are one such edit
# away from too many others.
MIN_WRONG_LETTER_WORD_CHARS = 6
MIN_WRONG_LETTER_NAME_CHARS = 7
MAX_CORRECTED_WORDS = 4
MAX_CORRECTIONS_PER_WORD = 3
# The share of a term's weight that another form of it earns, a correction, and a translation.
OTHER_FORM_SHARE = 0.9
CORRECTION_SHARE = 0.8
TRANSLATION_SHARE = 0.9

# Groups of words that stand for each other, separated by commas.
_FORM_GROUPS = """
begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, choose chose chosen,
come came, deal dealt, draw drew drawn, drink drank, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lead led, learn learnt, leave left, lose lost, make made, mean meant, meet met, pay paid,
ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, shoot shot, sing sang sung, sit sat,
sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam,
take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke,
wear wore worn, win won, write wrote written, rewrite rewrote rewritten, rebuild rebuilt, override overrode overridden,
child children, man men, woman women, person people, foot feet, mouse mice, index indices, matrix matrices,
favorite favourite, color colour, behavior behaviour, center centre, gray grey, license licence, dialog dialogue,
config configuration, repo repository, db database, app application, doc documentation, dir directory folder,
env environment, auth authentication, param parameter, arg argument, lib library, dep dependency, info information
"""


@cache
def _form_groups_by_term() -> dict[str, list[str]]:
    groups_by_term = {}
    for words in _FORM_GROUPS.split(","):
        group = analyzer().analyze(words)
        for term in group:
            groups_by_term[term] = group
    return groups_by_term


def add_other_forms(question: Question, rarity: Rarity) -> None:
    """Let irregular past tenses, plurals and short forms stand for the words of the question, except for names."""
    for word in question.words:
        if word.specificity >= Specificity.NAME or word.is_chinese:
            continue
        term = word.parts[0]
        if forms := _form_groups_by_term().get(term):
            rarity.add_forms(term, dict.fromkeys(forms, OTHER_FORM_SHARE))


def add_translations(question: Question, rarity: Rarity) -> None:
    """Let words of the other language stand for the words of the question."""
    for word in question.words:
        forms = [_telling_term(translation, rarity) for translation in glossary.translations(word)]
        # A Chinese word of three characters has two terms, which share what one translation earns.
        share = TRANSLATION_SHARE / len(word.parts)
        for term in word.parts:
            rarity.add_forms(term, dict.fromkeys(forms, share))


def _telling_term(translation: str, rarity: Rarity) -> str:
    """The one term that best shows a word to be there. Of a Chinese word it is the rarest pair of characters."""
    if CJK_RUN.match(translation):
        return min(character_pairs(translation), key=rarity.index_frequency)
    return translation


def add_corrections(question: Question, rarity: Rarity) -> None:
    """For each word that the brains do not have, add the terms that it may be the start of, or a typo for."""
    unknown_words = [
        word
        for word in question.words
        if not word.is_chinese and not rarity.is_known(word) and not all(map(is_ordinary, word.parts))
    ]
    corrections_by_word = [(word, _corrections(word, rarity)) for word in unknown_words[:MAX_CORRECTED_WORDS]]
    for word, corrections in corrections_by_word:
        # If a specific word is like nothing known, the question is about something else, and any correction is chance.
        if not corrections and word.specificity >= Specificity.UNUSUAL:
            return
    for word, corrections in corrections_by_word:
        term = word.wholes[0] if word.wholes else word.parts[0]
        rarity.add_forms(term, dict.fromkeys(corrections, CORRECTION_SHARE))


def _corrections(word: Word, rarity: Rarity) -> list[str]:
    """The known terms that may have been meant by `word`, most frequent first."""
    spelling = word.text.lower()
    if not spelling.isalnum() or spelling.isdigit():
        return []
    terms = []
    if len(spelling) >= MIN_PREFIX_CHARS:
        terms += rarity.view.terms_starting(spelling, MAX_COMPLETIONS)
    if word.specificity >= Specificity.NAME:
        respelled = _one_edit_away(spelling, MIN_WRONG_LETTER_NAME_CHARS)
        terms += [term for term in respelled if not is_ordinary(term)]
    else:
        terms += _one_edit_away(spelling, MIN_WRONG_LETTER_WORD_CHARS)
    known_terms = filter(rarity.frequency, dict.fromkeys(terms))
    return sorted(known_terms, key=rarity.idf)[:MAX_CORRECTIONS_PER_WORD]


def _one_edit_away(spelling: str, min_wrong_letter_chars: int) -> list[str]:
    """The terms of the words that are one edit away. The first letter stays, because people get it right."""
    if not MIN_TYPO_CHARS <= len(spelling) <= MAX_TYPO_CHARS or not spelling.isalpha():
        return []
    swapped = []
    inserted = []
    deleted_or_replaced = []
    for position in range(1, len(spelling) + 1):
        head = spelling[:position]
        tail = spelling[position:]
        swapped.append(head + tail[1:2] + tail[:1] + tail[2:])
        inserted += [head + letter + tail for letter in ascii_lowercase]
        if len(spelling) >= min_wrong_letter_chars:
            deleted_or_replaced.append(head + tail[1:])
            deleted_or_replaced += [head + letter + tail[1:] for letter in ascii_lowercase]
    return analyzer().analyze(" ".join(swapped + inserted + deleted_or_replaced))
