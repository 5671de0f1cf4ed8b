"""The part of the store that one search may see."""

from collections.abc import Sequence
from functools import cached_property

from tantivy import Query

from app.core.clock import LATEST_MS
from app.core.errors import Problem, describe
from app.core.recall.meaning.lookup import Lookup, UnusableModel, open_lookup
from app.core.recall.work.filters import PassageFilter
from app.core.records import ItemKind, Message, Pack
from app.core.search_options import Asker, SearchOptions
from app.core.store.brain import Brain
from app.core.store.catalog.items import Item
from app.core.store.passages import PassagePlace
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

MAX_CACHED_PACKS = 64


class Corpus:
    """The items of the searched brains, as far as the options allow.

    The asking turn, which is the conversation turn in which an agent makes this search, is left out. Otherwise a
    question would be found as its own answer.
    """

    def __init__(self, store: Store, workspaces: Sequence[Workspace], options: SearchOptions) -> None:
        self._store = store
        self._catalog = store.catalog
        self._brains: dict[str, Brain] = {}
        self._packs: dict[int, Pack | None] = {}
        # By brain id.
        self._read_errors: dict[str, list[OSError]] = {}
        self.view = store.index_view(workspaces)
        self.brain_ids = [workspace.id for workspace in workspaces]
        self.notes_only = options.notes_only
        self.passage_filter = None
        if options.filters:
            self.passage_filter = PassageFilter(options.filters, self.view, self._catalog.items, workspaces)
        # The first and last millisecond that may be searched.
        self.start, self.end = store.clock.span(options.days)
        # When the asking turn began, and the numbers of the packs that hold it.
        self._asked_at = LATEST_MS
        self._asking_packs: set[int] = set()
        self._model_problems: list[Problem] = []
        if options.asker:
            self._exclude_asking_turn(options.asker)

    @cached_property
    def meaning(self) -> Lookup | None:
        """The vectors of the searched brains, or None if the search must go by words alone."""
        try:
            return open_lookup(self._store, self.brain_ids)
        except UnusableModel as error:
            self._model_problems.append(error.problem)
            return None

    def filters(self) -> list[Query]:
        """The index filters for the options and the asking turn. `Rarity.brain_filters` has those for brains."""
        view = self.view
        filters = self.passage_filter.for_words() if self.passage_filter else []
        if self.notes_only:
            filters.append(view.of_kinds(["note"]))
        if (self.start, self.end) != (0, LATEST_MS):
            filters.append(view.between(self.start, self.end))
        if self._asking_packs:
            in_asking_packs = view.in_items(list(self._asking_packs))
            asking_turn = view.filtered(in_asking_packs, view.between(self._asked_at, LATEST_MS))
            filters.append(view.all_but(asking_turn))
        return filters

    def admits(self, item: Item, place: PassagePlace) -> bool:
        """Whether the filters let a passage through. This is for one that the index did not find."""
        return not self.passage_filter or self.passage_filter.admits(item, place.kind)

    def numbered(self, numbers: Sequence[int]) -> list[Item]:
        """The items with these numbers, if they are in the searched brains."""
        items = self._catalog.items.numbered(numbers).values()
        return [item for item in items if item.brain in self.brain_ids]

    def newest(self, kind: ItemKind, span: tuple[int, int], limit: int | None) -> list[Item]:
        return self._catalog.items.newest(self.brain_ids, kind, span, limit)

    def of_session(self, session: str, *, whole_id: bool = True) -> list[Item]:
        """The packs of the session with this id, or else of those whose ids start with it, oldest first."""
        table = self._catalog.items
        items = table.of_session(session) if whole_id else table.of_sessions_starting(session)
        return [item for item in items if item.brain in self.brain_ids]

    def later_packs(self, item: Item) -> list[Item]:
        """The packs that follow this one in its session."""
        packs = [
            other for other in self.of_session(item.session) if (other.brain, other.host) == (item.brain, item.host)
        ]
        return [other for other in packs if (other.start, other.number) > (item.start, item.number)]

    def sessions_by_number(self, numbers: list[int]) -> dict[int, str]:
        return self._catalog.items.sessions_by_number(numbers)

    def hidden_from(self, item: Item) -> int:
        """The time from which nothing in the item may be shown."""
        return self._asked_at if item.number in self._asking_packs else LATEST_MS

    def visible_times(self, item: Item) -> range:
        """The times at which a message or an action of the item may match."""
        return range(self.start, min(self.end + 1, self.hidden_from(item)))

    def visible_messages(self, item: Item, pack: Pack) -> list[Message]:
        """The pack's messages, up to the asking turn or the last day that may be searched."""
        end = self.visible_times(item).stop
        return [message for message in pack.messages if message.time < end]

    def load_pack(self, item: Item) -> Pack | None:
        """The item's pack. It is None for a pin or a note, and if the file is missing, damaged or unreadable."""
        if item.kind == "pack" and item.number not in self._packs:
            if len(self._packs) > MAX_CACHED_PACKS:
                self._packs.clear()
            errors = self._read_errors.setdefault(item.brain, [])
            self._packs[item.number] = self._brain(item.brain).load_readable(item.file, Pack, errors)
        return self._packs.get(item.number)

    def problems(self) -> list[Problem]:
        """A problem for each searched brain in which a pack could not be read, and one if the model is damaged."""
        return self._model_problems + [
            Problem(self._store.registry.owner(brain_id).path, describe(errors[0]))
            for brain_id, errors in self._read_errors.items()
            if errors and brain_id in self.brain_ids
        ]

    def _brain(self, brain_id: str) -> Brain:
        if brain_id not in self._brains:
            workspace = self._store.registry.owner(brain_id)
            self._brains[brain_id] = self._store.placement.brain(workspace)
        return self._brains[brain_id]

    def _exclude_asking_turn(self, asker: Asker) -> None:
        items = self._catalog.items.of_session(asker.session)
        asked_at = self._latest_prompt_time(items) if asker.since is None else asker.since
        if asked_at is not None:
            self._asked_at = asked_at
            self._asking_packs = {item.number for item in items if item.end >= asked_at}

    def _latest_prompt_time(self, items: Sequence[Item]) -> int | None:
        for item in reversed(items):
            pack = self.load_pack(item)
            if not pack:
                continue
            for message in reversed(pack.messages):
                if message.role == "user":
                    return message.time
        return None
