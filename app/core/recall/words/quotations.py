"""Finds the items that hold a question's quotations exactly. The index narrows them down, and their text decides."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from tantivy import Query

from app.core.recall.words.rarity import Rarity
from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import ITEM_SHIFT, KINDS_OF_ACTIONS, PassageKind, PassagePlace, chunks, searchable_text
from app.core.text.marks import find_quotation
from app.core.text.terms import CJK_RUN, analyzer, normalized, terms_of

MAX_PASSAGES = 5000
MAX_REQUIRED_TERMS = 12
# A term in fewer passages than this is rare enough to read every item that has it.
RARE_TERM_PASSAGES = 300


class _Text(Struct, gc=False):
    """One whole message, action, body or title of an item."""

    kind: PassageKind
    position: int
    content: str


def likely_items(rarity: Rarity, quotations: Sequence[str], filters: Sequence[Query]) -> Iterator[int] | None:
    """The numbers of the items that may have the quotations, likeliest first.

    Returns None if the index cannot tell, as for "to be or not to be", none of whose words is indexed.
    """
    terms = max(map(_required_terms, quotations), key=len)
    if not terms:
        return None
    rarest_first = sorted(terms, key=rarity.index_frequency)
    return _items_with_terms(rarity, rarest_first[:MAX_REQUIRED_TERMS], filters)


def places_in(item: Item, pack: Pack | None, quotations: Sequence[str], times: range) -> list[PassagePlace]:
    """The passages that hold a quotation, among the item's texts within `times`. Empty unless all quotations occur."""
    texts = _texts_of(item, pack, times)
    # One pass over all the text rules out most items quickly.
    all_text = normalized("\0".join(text.content for text in texts))
    if not all(any(find_quotation(all_text, quotation)) for quotation in quotations):
        return []
    places = []
    for text in texts:
        content = normalized(text.content)
        for quotation in quotations:
            if first_occurrence := next(find_quotation(content, quotation), None):
                start, _end = first_occurrence
                places.append(PassagePlace(text.kind, text.position, _chunk_at(text.content, start)))
    return places


def _required_terms(quotation: str) -> set[str]:
    """The terms that any text with this quotation has.

    The terms for whole identifiers are left out, because in the text an identifier may be part of a longer one.
    """
    without_chinese = CJK_RUN.sub(" ", quotation)
    only_chinese = " ".join(CJK_RUN.findall(quotation))
    terms = set(analyzer().analyze(without_chinese))
    terms.update(terms_of(only_chinese))
    return terms


def _items_with_terms(rarity: Rarity, rarest_first: list[str], filters: Sequence[Query]) -> Iterator[int]:
    view = rarity.view
    attempts = [rarest_first]
    rarest = rarest_first[0]
    if rarity.index_frequency(rarest) < RARE_TERM_PASSAGES:
        # A quotation may run from one passage into the next, so that neither has all its terms.
        attempts.append([rarest])
    seen = set()
    for terms in attempts:
        term_queries = [view.term(term) for term in terms]
        query = view.filtered(*term_queries, *rarity.brain_filters, *filters)
        for key, _score in view.best(query, MAX_PASSAGES):
            number = key >> ITEM_SHIFT
            if number not in seen:
                seen.add(number)
                yield number


def _texts_of(item: Item, pack: Pack | None, times: range) -> list[_Text]:
    if not pack:
        if item.start not in times:
            return []
        return [_Text(PassageKind.TEXT, 0, item.body), _Text(PassageKind.TITLE, 0, item.title)]
    texts = []
    if item.given_title and item.start in times:
        texts.append(_Text(PassageKind.TITLE, 0, item.given_title))
    for position, message in enumerate(pack.messages):
        if message.time in times:
            kind = PassageKind.USER if message.role == "user" else PassageKind.ASSISTANT
            texts.append(_Text(kind, position, searchable_text(message)))
    for position, action in enumerate(pack.actions):
        if action.time in times:
            texts.append(_Text(KINDS_OF_ACTIONS[action.kind], position, action.text))
    return texts


def _chunk_at(text: str, offset: int) -> int:
    """The number of the chunk that holds `offset`, or of the last chunk if it is past the end."""
    earlier_chunks = [end for _start, end in chunks(text)[:-1] if end <= offset]
    return len(earlier_chunks)
