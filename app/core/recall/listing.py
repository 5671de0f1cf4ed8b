"""Lists the conversations that a question names by their time or by their id, whatever their words."""

import re
from collections.abc import Iterator
from datetime import timedelta

from app.core.clock import DAY_MS, Clock
from app.core.recall.corpus import Corpus
from app.core.recall.matches import Match, positions_inside
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.parsing import Question
from app.core.recall.time.phrases import find_time_phrase
from app.core.records import ItemKind
from app.core.store.catalog.items import Item
from app.core.store.passages import PassageKind, PassagePlace

MAX_LISTED_ITEMS = 200
# How many years back a date without a year is looked for.
MAX_YEARS_BACK = 10
# With a topic, the date may be misremembered. A year is then passed over only if it has nothing this near.
DATE_MARGIN_MS = 7 * DAY_MS
# How many ids in one query are looked up.
MAX_IDS = 5
# What may be an id: at least 8 characters without a space, with a digit among them.
_ID = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]{8,128}", re.ASCII)
# The start of a UUID, as people shorten it. It needs a letter, or it might be a date.
_START_OF_UUID = re.compile(r"(?=.*[a-f])[0-9a-f]{8}[0-9a-f-]*")


def by_time(corpus: Corpus, preferred: PreferredTime | None) -> Iterator[Match]:
    """The newest packs, or notes if only notes are searched. If the question names a time, they are from then."""
    start = max(corpus.start, preferred.start) if preferred else corpus.start
    end = min(corpus.end, preferred.end) if preferred else corpus.end
    for item in corpus.newest(_listed_kind(corpus), (start, end), MAX_LISTED_ITEMS):
        # A question that names days gets the first prompt in them. One about "last time" gets the last prompt.
        if match := _listed(corpus, item, preferred, at_last_prompt=not preferred):
            yield match


def by_id(corpus: Corpus, query: str) -> Iterator[Match]:
    """The packs of the sessions whose ids are in the query, oldest first."""
    if corpus.notes_only:
        return
    for id in list(dict.fromkeys(_ID.findall(query)))[:MAX_IDS]:
        is_uuid = bool(_START_OF_UUID.fullmatch(id.lower()))
        for item in corpus.of_session(id.lower() if is_uuid else id, whole_id=not is_uuid):
            if match := _listed(corpus, item, preferred=None, at_last_prompt=False):
                yield match


def settle_year(question: Question, query: str, corpus: Corpus, clock: Clock) -> None:
    """Move a date without a year back to the latest year in which something was said then, if there is one."""
    margin = 0 if question.is_vague else DATE_MARGIN_MS
    days = question.days if question.lacks_year else None
    for _year in range(MAX_YEARS_BACK):
        if not days or not days.first:
            return
        start, end = clock.span(days)
        if corpus.newest(_listed_kind(corpus), (start - margin, end + margin), limit=1):
            question.days = days
            return
        earlier = find_time_phrase(query, today=days.first - timedelta(days=1))
        days = earlier.days if earlier and earlier.lacks_year else None


def _listed_kind(corpus: Corpus) -> ItemKind:
    return "note" if corpus.notes_only else "pack"


def _listed(corpus: Corpus, item: Item, preferred: PreferredTime | None, *, at_last_prompt: bool) -> Match | None:
    """The item, shown at a prompt in the time asked about, or at a reply if it has no such prompt."""
    if item.kind != "pack":
        return Match(item, pack=None, places={})
    pack = corpus.load_pack(item)
    if not pack:
        return None
    visible_times = corpus.visible_times(item)
    positions = [position for position, message in enumerate(pack.messages) if message.time in visible_times]
    if preferred:
        positions = sorted(positions_inside(pack, preferred).intersection(positions))
    prompts = [position for position in positions if pack.messages[position].role == "user"] or positions
    if not prompts:
        return None
    position = prompts[-1] if at_last_prompt else prompts[0]
    return Match(item, pack, places={PassagePlace(PassageKind.USER, position): 1.0})
