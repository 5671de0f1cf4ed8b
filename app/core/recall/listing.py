"""Lists the conversations that a question names by their time, by an id or by filters, whatever their words."""

import re
from datetime import timedelta
from functools import partial

from app.core.clock import DAY_MS, Clock
from app.core.recall.corpus import Corpus
from app.core.recall.matches import Entry, Match, entries_for
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.parsing import Question
from app.core.recall.time.phrases import find_time_phrase
from app.core.recall.work.filters import TALK_KINDS, of_kinds
from app.core.records import ActionKind, ItemKind
from app.core.store.passages import KINDS_OF_ACTIONS, PassageKind, PassagePlace
from app.core.text import index_labels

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
_COMMIT_ID = re.compile(r"(?<![0-9a-z-])[0-9a-f]{7,64}(?![0-9a-z-])")


def by_time(corpus: Corpus, preferred: PreferredTime | None) -> list[Entry]:
    """All that the filters let through, newest first. If the question names a time, it is from then."""
    view = corpus.view
    query = view.between(preferred.start, preferred.end) if preferred else view.everything()
    if corpus.passage_filter:
        entries = entries_for(corpus, view.filtered(query, *corpus.passage_filter.for_listing()))
        return _newest_of_each_session(corpus, entries) if corpus.passage_filter.lists_sessions else entries
    if corpus.notes_only:
        return entries_for(corpus, query)
    entries = entries_for(corpus, view.filtered(query, of_kinds(view, TALK_KINDS)))
    return [entry._replace(load=partial(_at_a_prompt, corpus, entry.number, preferred)) for entry in entries]


def of_work(corpus: Corpus, preferred: PreferredTime, kind: ActionKind) -> list[Entry]:
    """The packs with this kind of action in the time asked about, newest first."""
    view = corpus.view
    in_time = view.between(preferred.start, preferred.end)
    return entries_for(corpus, view.filtered(in_time, of_kinds(view, [KINDS_OF_ACTIONS[kind]])))


def by_id(corpus: Corpus, query: str) -> list[Entry]:
    """The packs that made the commits, and those of the sessions, whose ids are in the query."""
    entries = []
    for id in _first_ids(_COMMIT_ID, query.lower()):
        commits = entries_for(corpus, corpus.view.with_any_label([index_labels.of_commit(id)]))
        entries += [entry for entry in commits if _is_commit(entry.load(), id)]
    for id in _first_ids(_ID, query):
        is_uuid = bool(_START_OF_UUID.fullmatch(id.lower()))
        for item in corpus.of_session(id.lower() if is_uuid else id, whole_id=not is_uuid):
            match = _at_a_prompt(corpus, item.number, PreferredTime(corpus.start, corpus.end, slack_ms=0))
            if match and not corpus.notes_only and all(corpus.admits(item, place) for place in match.places):
                entries.append(Entry.of(match))
    return entries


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


def _first_ids(pattern: re.Pattern[str], query: str) -> list[str]:
    return list(dict.fromkeys(pattern.findall(query)))[:MAX_IDS]


def _is_commit(match: Match | None, id: str) -> bool:
    """Whether the match is at the commit with this id. Either id may be the shortened one."""
    if not match or not match.pack:
        return False
    actions = [action for place in match.places for action in match.pack.actions[place.position :][:1]]
    stored_ids = [action.text.partition(" ")[0] for action in actions]
    return any(stored.startswith(id) or id.startswith(stored) for stored in stored_ids)


def _newest_of_each_session(corpus: Corpus, entries: list[Entry]) -> list[Entry]:
    sessions = corpus.sessions_by_number([entry.number for entry in entries])
    newest: dict[str | None, Entry] = {}
    for entry in entries:
        newest.setdefault(sessions.get(entry.number), entry)
    return list(newest.values())


def _at_a_prompt(corpus: Corpus, number: int, preferred: PreferredTime | None) -> Match | None:
    """The pack, shown at its first prompt in the time asked about, or with no such time at its last prompt.

    If it has no such prompt, a reply is shown.
    """
    item = next(iter(corpus.numbered([number])), None)
    pack = corpus.load_pack(item) if item else None
    if not item or not pack:
        return None
    times = corpus.visible_times(item)
    if preferred:
        times = range(max(times.start, preferred.start), min(times.stop, preferred.end + 1))
    positions = [position for position, message in enumerate(pack.messages) if message.time in times]
    prompts = [position for position in positions if pack.messages[position].role == "user"] or positions
    if not prompts:
        return None
    position = prompts[0] if preferred else prompts[-1]
    kind = PassageKind.USER if pack.messages[position].role == "user" else PassageKind.ASSISTANT
    return Match(item, pack, places={PassagePlace(kind, position): 1.0})
