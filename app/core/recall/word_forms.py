"""Other terms that stand for a word of the question: forms that stemming misses, and in a thorough search guesses."""

from functools import cache
from string import ascii_lowercase

from app.core.recall.question import Question, Specificity, Word
from app.core.recall.rarity import Rarity
from app.core.text.ordinary_english import is_ordinary
from app.core.text.terms import analyzer

SHORTEST_PREFIX = 4
SHORTEST_SLIP = 5
LONGEST_SLIP = 24
MOST_GUESSED_WORDS = 4
MOST_FORMS = 3
OTHER_FORM = 0.9
GUESS = 0.8
_IRREGULAR = """
begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, choose chose chosen,
come came, deal dealt, draw drew drawn, drink drank, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lead led, learn learnt, leave left, lose lost, make made, mean meant, meet met, pay paid,
ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, shoot shot, sing sang sung, sit sat,
sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam,
take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke,
wear wore worn, win won, write wrote written, rewrite rewrote rewritten, rebuild rebuilt, override overrode overridden,
child children kid, man men, woman women, person people, foot feet, mouse mice, index indices, matrix matrices,
mother mom mum, father dad, photo picture pic photograph, favorite favourite fave, color colour, behavior behaviour,
config configuration, repo repository, db database, app application, doc documentation, dir directory folder,
env environment, auth authentication, param parameter, arg argument, lib library, dep dependency, info information
"""


@cache
def _irregular() -> dict[str, list[str]]:
    groups = [analyzer().analyze(group) for group in _IRREGULAR.split(",")]
    return {term: group for group in groups for term in group}


def add_other_forms(question: Question, rarity: Rarity) -> None:
    """Past tenses, plurals and short forms."""
    for word in question.words:
        if word.telling < Specificity.NAME and (forms := _irregular().get(word.parts[0])):
            rarity.add_forms(word.parts[0], dict.fromkeys(forms, OTHER_FORM))


def add_guesses(question: Question, rarity: Rarity) -> None:
    """What a word that is nowhere may be the start of, or a slip for."""
    unknown = [word for word in question.words if not rarity.knows(word) and not all(map(is_ordinary, word.parts))]
    guesses = [(word, _guesses(word, rarity)) for word in unknown[:MOST_GUESSED_WORDS]]
    # Beside a word that is like nothing known, the question is about something else, and a guess would be chance.
    if all(found or word.telling < Specificity.UNUSUAL for word, found in guesses):
        for word, found in guesses:
            rarity.add_forms((word.wholes or word.parts)[0], dict.fromkeys(found, GUESS))


def _guesses(word: Word, rarity: Rarity) -> list[str]:
    spelled = word.text.lower()
    is_name = word.telling >= Specificity.NAME
    if not spelled.isalnum() or spelled.isdigit():
        return []
    terms = rarity.view.terms_starting(spelled, 20) if len(spelled) >= SHORTEST_PREFIX else []
    terms += [slip for slip in _slips(spelled, is_name) if not (is_name and is_ordinary(slip))]
    return sorted(filter(rarity.holders, dict.fromkeys(terms)), key=rarity.idf)[:MOST_FORMS]


def _slips(word: str, is_name: bool) -> list[str]:
    """The terms of the words that are one letter away. People get the first letter right."""
    if not SHORTEST_SLIP <= len(word) <= LONGEST_SLIP or not word.isalpha():
        return []
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = [head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts]
    near += [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]
    if len(word) > SHORTEST_SLIP + is_name:  # short words, and names above all, are one letter from too many others
        near += [head + letter + tail[1:] for head, tail in cuts for letter in ("", *ascii_lowercase)]
    return analyzer().analyze(" ".join(near))
