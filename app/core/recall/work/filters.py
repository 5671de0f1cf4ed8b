"""Applies a search's filters: to the index, and to passages that were found without it."""

import posixpath
from collections.abc import Iterable, Sequence

from tantivy import Query

from app.core.hosts import HOST_LABELS
from app.core.search_options import Filters, Part
from app.core.store.catalog.items import Item, ItemTable
from app.core.store.index import IndexView
from app.core.store.passages import KINDS_OF_ACTIONS, PassageKind
from app.core.store.workspaces import Workspace
from app.core.text import index_labels
from app.core.text.edit_paths import relative_edit_path

TALK_KINDS = frozenset({PassageKind.USER, PassageKind.ASSISTANT})
_KINDS_BY_PART: dict[Part, frozenset[PassageKind]] = {
    "talk": TALK_KINDS,
    "commands": frozenset({PassageKind.COMMAND, PassageKind.COMMIT}),
    "errors": frozenset({PassageKind.ERROR}),
    "edits": frozenset({PassageKind.EDIT}),
}


class PassageFilter:
    """The passages that one search's filters let through."""

    def __init__(self, filters: Filters, view: IndexView, items: ItemTable, workspaces: Sequence[Workspace]) -> None:
        self._view = view
        self._filters = filters
        self._kinds = _kinds_of(filters)
        # With a file: its edits, and the numbers of all packs of the sessions that made them.
        self._edits: Query | None = None
        self._packs: set[int] | None = None
        if filters.file:
            self._edits = _edits_of(filters.file, view, workspaces)
            self._packs = items.numbers_in_sessions_of(list(view.times_by_item(self._edits)))

    @property
    def lists_sessions(self) -> bool:
        """Whether a list without a query has one hit for each session, and not for each pack."""
        return self._edits is not None

    def for_words(self) -> list[Query]:
        """The index filters for a search that has words."""
        queries = [of_kinds(self._view, self._kinds, self._filters.host)]
        if self._packs is not None:
            queries.append(self._view.in_items(list(self._packs)))
        return queries

    def for_listing(self) -> list[Query]:
        """The further filters that choose which passage of an item is shown, in a search without words."""
        if self._edits and PassageKind.EDIT in self._kinds:
            return [self._edits]
        return [] if self._filters.part else [of_kinds(self._view, TALK_KINDS)]

    def admits(self, item: Item, kind: int) -> bool:
        if item.kind != "pack" or kind not in self._kinds:
            return False
        return self._filters.host in ("", item.host) and (self._packs is None or item.number in self._packs)


def of_kinds(view: IndexView, kinds: Iterable[PassageKind], host: str = "") -> Query:
    """Packs' passages of these kinds, from one host or from any."""
    hosts = [host] if host else HOST_LABELS
    return view.with_any_label([index_labels.of_kind(one_host, kind) for kind in kinds for one_host in hosts])


def _kinds_of(filters: Filters) -> frozenset[PassageKind]:
    kinds = _KINDS_BY_PART[filters.part] if filters.part else frozenset(PassageKind)
    if filters.role == "user":
        return kinds & {PassageKind.USER}
    if filters.role == "assistant":
        # The work is the assistant's too, but is searched only if it is asked for.
        return kinds & {PassageKind.ASSISTANT, *(KINDS_OF_ACTIONS.values() if filters.part else ())}
    return kinds


def _edits_of(file: str, view: IndexView, workspaces: Sequence[Workspace]) -> Query:
    """The edits of exactly this path. If there are none, those of the paths that end with it."""
    path = posixpath.normpath(file.strip().replace("\\", "/"))
    in_brains = view.in_brains([workspace.id for workspace in workspaces])
    whole = [workspace.id for workspace in workspaces if path in (".", workspace.path.replace("\\", "/"))]
    if whole:
        return view.filtered(of_kinds(view, [PassageKind.EDIT]), view.in_brains(whole))
    # An absolute path is another relative one in each workspace, and in most it stays absolute.
    by_workspace = [
        view.filtered(
            view.with_any_label([index_labels.of_path(relative_edit_path(path, workspace.path, workspace.roots))]),
            view.in_brains([workspace.id]),
        )
        for workspace in workspaces
    ]
    exact = view.either(by_workspace)
    if view.count(exact):
        return exact
    return view.filtered(view.with_any_label([index_labels.of_path_ending(path)]), in_brains)
