"""Finds the items that hold each quotation of a question exactly. The index narrows; the text decides."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tantivy import Query

from app.core.recall.rarity import Rarity
from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import ITEM_SHIFT, PassageKind, PassagePlace, chunks, searchable_text
from app.core.text.marks import find_quotation
from app.core.text.terms import CJK_RUN, analyzer, normalized, terms_of

MOST_PASSAGES = 5000


def likely_items(rarity: Rarity, quotations: Sequence[str], filters: Sequence[Query]) -> Iterator[int] | None:
    """Their numbers, likeliest first. None if the index cannot tell, as for "to be or not to be"."""
    terms = max((_sure_terms(quotation) for quotation in quotations), key=len)
    return _holders(rarity, sorted(terms, key=rarity.everywhere)[:12], filters) if terms else None


def places_in(
    item: Item, pack: Pack | None, quotations: Sequence[str], counts: Callable[[int], bool]
) -> list[PassagePlace]:
    """Where the quotations stand; nothing unless all do. `counts` tells by its time whether a message may be used."""
    if pack:
        kinds = {"user": PassageKind.USER, "assistant": PassageKind.ASSISTANT}
        texts = [(kinds[m.role], n, searchable_text(m)) for n, m in enumerate(pack.messages) if counts(m.time)]
        texts += [(PassageKind.ACTION, n, action.text) for n, action in enumerate(pack.actions) if counts(action.time)]
    else:
        texts = [(PassageKind.TEXT, 0, item.body), (PassageKind.TITLE, 0, item.title)] if counts(item.start) else []
    whole = normalized("\0".join(text for _kind, _position, text in texts))
    if not all(any(find_quotation(whole, quotation)) for quotation in quotations):
        return []
    return [
        PassagePlace(kind, position, sum(end <= start for _start, end in chunks(text)[:-1]))
        for kind, position, text in texts
        for quotation in quotations
        for start, _end in islice(find_quotation(normalized(text), quotation), 1)
    ]


def _sure_terms(quotation: str) -> set[str]:
    """Not the wholes of identifiers: in the text they may be part of longer ones."""
    return {*analyzer().analyze(CJK_RUN.sub(" ", quotation)), *terms_of(" ".join(CJK_RUN.findall(quotation)))}


def _holders(rarity: Rarity, terms: list[str], filters: Sequence[Query]) -> Iterator[int]:
    view = rarity.view
    seen = set()
    # Then by the rarest term alone, for a quotation that runs from one passage into the next.
    for required in (terms, terms[:1]) if rarity.everywhere(terms[0]) < 300 else (terms,):
        query = view.filtered(view.term(required[0]), *map(view.term, required[1:]), *rarity.scope, *filters)
        for key, _score in view.best(query, MOST_PASSAGES):
            if (number := key >> ITEM_SHIFT) not in seen:
                seen.add(number)
                yield number
