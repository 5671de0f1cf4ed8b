"""Judges whether the best candidates answer a question, or whether the honest answer is "not found".

The verdict is a weighted sum of a few `Signals`. `bench/fit_judge.py` fits the weights, which are in
`resources/judge.json`: one set for words alone, and one for when the model has a say.
"""

from functools import cache

import msgspec
from msgspec import Struct

from app.core.recall.candidates import PRESENCE_IN_WINDOW, Candidate, Ranking
from app.core.recall.question.parsing import MAX_KEYWORDS, Question
from app.core.recall.question.words import Specificity, Word
from app.core.recall.signals import JUDGED_CANDIDATES, Signals, measure
from app.core.recall.words.presence import has_word
from app.core.recall.words.rarity import Rarity
from app.core.resources import resource

# The least confidence in a candidate that has all the words, and the confidence in one that has the quotations.
PLAIN_MATCH = 1.5
EXACT_MATCH = 10.0
NO_MATCH = -10.0
# A name is an aside only if the question has at least this many other words to go by.
MIN_WORDS_BESIDE_A_NAME = 2


class Weights(Struct):
    """A weight for each signal, by its name, and the sum from which a ranking counts as a match."""

    signals: dict[str, float]
    threshold: float

    def margin(self, signals: Signals) -> float:
        """How far the weighted sum of the signals is above the threshold."""
        values: dict[str, float] = signals._asdict()
        return sum(weight * values[name] for name, weight in self.signals.items()) - self.threshold


def confidence_in(ranking: Ranking, rarity: Rarity) -> float:
    """How sure it is that the best candidates answer the question, in log-odds. Above zero, they are a match."""
    if ranking.is_exact and ranking.candidates:
        return EXACT_MATCH
    if not can_be_judged(ranking, rarity):
        return NO_MATCH
    weights = _fitted_weights()["meaning" if uses_meaning(ranking) else "words"]
    confidence = weights.margin(measure(ranking, rarity))
    return max(confidence, PLAIN_MATCH) if is_plain_match(ranking) else confidence


def can_be_judged(ranking: Ranking, rarity: Rarity) -> bool:
    """False if no signal could make a match: a quotation or the subject is not there, or nothing is shared."""
    best = ranking.candidates[:JUDGED_CANDIDATES]
    if ranking.question.quotations or _lacks_the_subject(ranking.question, rarity):
        return False
    quoted = [word for word in ranking.question.words if word.specificity == Specificity.QUOTED]
    if quoted:
        return any(has_word(word, candidate, rarity) for word in quoted for candidate in best)
    return any(shares_something(ranking, candidate, rarity) for candidate in best)


def uses_meaning(ranking: Ranking) -> bool:
    """False without the model, and while the best candidate still waits for its vectors."""
    return bool(ranking.candidates[0].similar_passages)


def is_plain_match(ranking: Ranking) -> bool:
    """Whether a candidate has all the key words together, or all but a name that is only an aside."""
    key_words = ranking.question.key_words
    for candidate in ranking.candidates[:JUDGED_CANDIDATES]:
        together = [word for word in key_words if _is_in_window(word, candidate)]
        others = [word for word in key_words if word not in together]
        has_topic = any(not word.is_speaker for word in together)
        if together and (not others or (has_topic and _is_an_aside(others, together))):
            return True
    return False


def shares_something(ranking: Ranking, candidate: Candidate, rarity: Rarity) -> bool:
    """Whether a candidate has a key word of the question, or is similar to it in meaning."""
    return candidate.is_similar or any(has_word(word, candidate, rarity) for word in ranking.question.key_words)


def _lacks_the_subject(question: Question, rarity: Rarity) -> bool:
    """Whether the brains have only the common words of a short question, as in "kubernetes deployment config".

    In a small memory, the one item that has those words stands out, and the signals would take it for a match.
    """
    key_words = [word for word in question.key_words if not word.names_someone]
    unknown = [word for word in key_words if not rarity.is_known(word)]
    if any(word.is_term and word not in unknown for word in key_words):
        return False
    if len(key_words) <= 2 and len(question.words) <= MAX_KEYWORDS:
        return bool(unknown)
    return len(key_words) <= MAX_KEYWORDS and any(word.is_term for word in unknown)


def _is_in_window(word: Word, candidate: Candidate) -> bool:
    """Whether the candidate's best window has the whole word. The scattered parts of an identifier do not count."""
    in_window = {term for term in word.wholes + word.parts if candidate.presence.get(term) == PRESENCE_IN_WINDOW}
    if word.wholes and word.specificity >= Specificity.NAME:
        return not in_window.isdisjoint(word.wholes)
    return in_window.issuperset(word.parts) or not in_window.isdisjoint(word.wholes)


def _is_an_aside(lacking: list[Word], present: list[Word]) -> bool:
    """Whether all that is lacking is a name like the one in "what port did Dana pick for postgres?".

    In "what port did we give Grafana?" the name is the subject, because nothing else in the question is specific.
    """
    if all(word.is_speaker for word in lacking):
        return True
    if len(lacking) != 1 or len(present) < MIN_WORDS_BESIDE_A_NAME:
        return False
    name = lacking[0]
    if name.specificity != Specificity.NAME or name.is_chinese or not name.text.isalpha():
        return False
    return name.names_someone or any(word.specificity >= Specificity.UNUSUAL for word in present)


@cache
def _fitted_weights() -> dict[str, Weights]:
    return msgspec.json.decode(resource("judge.json").read_bytes(), type=dict[str, Weights])
