"""Chooses the terms that a search looks for, and weighs them by their rarity."""

from itertools import islice
from typing import NamedTuple

from app.core.recall.question.parsing import Question
from app.core.recall.words.rarity import Rarity, idf

# The constant k1 of tantivy's BM25. A term's score there is `idf * (k1 + 1)` times a factor between 0 and 1.
BM25_K1 = 1.2
MAX_TERMS = 28
# The number of hints that are used, and their weight before rarity is counted.
MAX_HINTS = 10
HINT_WEIGHT = 0.4
# Rarity (idf) is raised to this power. It is below 1, so that having more of the words can outweigh having the one
# rarest.
IDF_EXPONENT = 0.65


class TermForm(NamedTuple):
    """One form in which the index has a term of the question."""

    term: str
    form: str
    # Turns tantivy's score for the form into a share of the term's weight.
    score_factor: float


class WeightedTerms(NamedTuple):
    """The terms that a search looks for."""

    # The weight of each term, heaviest first.
    weights: dict[str, float]
    forms: list[TermForm]
    # The weight of all the question's terms, with those that the brains do not have.
    total_weight: float


def weigh_terms(question: Question, rarity: Rarity) -> WeightedTerms:
    """Weigh the question's terms that the searched brains have, and keep the heaviest."""
    rarest_first = sorted(question.terms, key=rarity.index_frequency)
    # Finding a term's forms costs a count in the index, so a long question is cut short before it is weighed.
    known_terms = islice(filter(rarity.forms, rarest_first), MAX_TERMS * 2)
    all_weights = {term: question.terms[term] * rarity.idf(term) ** IDF_EXPONENT for term in known_terms}
    for term in islice(filter(rarity.forms, dict.fromkeys(question.hints)), MAX_HINTS):
        all_weights.setdefault(term, HINT_WEIGHT * rarity.idf(term) ** IDF_EXPONENT)
    heaviest_first = sorted(all_weights.items(), key=lambda entry: -entry[1])
    weights = dict(heaviest_first[:MAX_TERMS])

    forms = []
    for term in weights:
        for form, share in rarity.forms(term).items():
            index_idf = idf(rarity.index_frequency(form), rarity.view.size)
            # Dividing by tantivy's own idf and by k1 + 1 leaves only the factor between 0 and 1.
            forms.append(TermForm(term, form, score_factor=share / (BM25_K1 + 1) / index_idf))
    unknown_terms = [term for term in rarest_first[:MAX_TERMS] if not rarity.forms(term)]
    unknown_weight = sum(question.terms[term] * rarity.idf(term) ** IDF_EXPONENT for term in unknown_terms)
    return WeightedTerms(weights, forms, total_weight=sum(weights.values()) + unknown_weight)
