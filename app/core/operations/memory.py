"""`Memory`, which every front holds, with the one policy for catching up and trying again."""

import math
from collections.abc import Callable, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Self, TypeVar

from app.core.clock import Clock
from app.core.errors import Problem
from app.core.i18n import _
from app.core.operations.access import Access, Requester
from app.core.predecessors import plugin
from app.core.recording import accepted_brain, side_titles
from app.core.recording.catch_up.feeds import Feed
from app.core.recording.recorder import Recorder
from app.core.results import Progress, SyncReport
from app.core.settings import Settings
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import log
from app.core.system.folders import Folders
from app.core.tree import hooks as tree

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher

T = TypeVar("T")
ProgressCallback = Callable[[Progress], None]
# Takes the name of a long task. For as long as the task runs, it gives a callback, or None to show nothing.
ProgressDisplay = Callable[[str], AbstractContextManager[ProgressCallback | None]]

_FEEDS: Sequence[Feed] = (accepted_brain, side_titles, plugin, tree)


def no_progress(_label: str) -> AbstractContextManager[None]:
    return nullcontext()


class Memory:
    """One user's memory. Creating it touches no file. Any number may be open at once, each in one thread at a time.

    Fronts pass it to operations, and read only `folders`, `clock`, `settings` and `report`.
    """

    def __init__(
        self,
        folders: Folders | None = None,
        clock: Clock | None = None,
        *,
        progress: ProgressDisplay = no_progress,
        catches_up: bool = True,
    ) -> None:
        """The window's threads turn `catches_up` off: its recording process keeps the store up to date for them."""
        self.store = Store(folders, clock)
        self.folders = self.store.folders
        self.clock = self.store.clock
        self.progress = progress
        self.recorder = self._new_recorder(watcher=None)
        # What the latest catch-up stored, and the problems that it met.
        self.report = SyncReport()
        self._catches_up = catches_up
        self._is_long_running = not catches_up
        self._has_caught_up = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_error: object) -> None:
        # A command leaves the embedding to its end, so that it includes the command's changes and does not delay it.
        if self._has_caught_up and not self._is_long_running and not error_type:
            self.start_embedding()
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def settings(self) -> Settings:
        return self.store.settings

    def read(self, requester: Requester, action: Callable[[Access], T]) -> T:
        """Catch up, then run `action`. It runs again if the cache proves damaged, or was emptied meanwhile."""

        def attempt() -> T:
            if self.store.cache.is_read_only:  # As in an agent's sandbox. Changes to settings are kept in memory only.
                with self.store.pretending():
                    return action(self.access(requester))
            while True:
                result = action(self.access(requester))
                if not self._lost_cache():
                    return result

        return self.store.with_cache_repair(attempt)

    def change(self, requester: Requester, action: Callable[[Access], T]) -> T:
        """Catch up, then run `action`. It runs again if the cache proves damaged, so it must be safe to repeat."""
        if not self._catches_up:  # a second run would meet an empty cache, and could store something twice
            return action(self.access(requester))
        result = self.store.with_cache_repair(lambda: action(self.access(requester)))
        if self._is_long_running:
            self.start_embedding()
        return result

    def maintain(self, action: Callable[[], T], label: str = "") -> T:
        """Like `change`, for work that must miss nothing: it first checks every log, and every file of every brain."""

        def attempt() -> T:
            self.catch_up(thorough=True, label=label)
            return action()

        return self.store.with_cache_repair(attempt)

    def access(self, requester: Requester) -> Access:
        """Catch up for the requester, and tell what it may see and change."""
        if self._catches_up:
            requester.catch_up(self)
        return requester.access(self)

    def catch_up(
        self,
        workspaces: Callable[[], Sequence[Workspace]] | None = None,
        *,
        seconds: float = math.inf,
        rescan: bool = False,
        thorough: bool = False,
        retry_failed: bool = True,
        label: str = "",
    ) -> SyncReport:
        """Store what is new. `label` names the task in a progress display; see `Recorder.catch_up` for the rest."""
        with self.progress(label or _("Storing")) as progress:
            self.report = self.recorder.catch_up(
                workspaces,
                seconds=seconds,
                progress=progress,
                rescan=rescan,
                thorough=thorough,
                retry_failed=retry_failed,
            )
        self._has_caught_up = True
        if self._is_long_running and not self.report.indexing:
            self.start_embedding()
        return self.report

    def store_earlier_talk(self, workspace: Workspace, keys: Set[str], *, seconds: float) -> None:
        """Store the events with these keys in a workspace that has stopped recording since they happened."""
        with self.progress(_("Storing")) as progress:
            self.report = self.recorder.catch_up(
                lambda: [self.store.registry.refreshed(workspace)],
                seconds=seconds,
                progress=progress,
                earlier_keys={workspace.id: keys},
            )

    def start_embedding(self) -> None:
        """Have what is new embedded in the background, if a model is installed. A failure here stops nothing else."""
        if not self.folders.model.exists():
            return
        from app.core.recall.meaning import background

        try:
            background.start_if_due(self.store, ends_with_this_process=self._is_long_running)
        except Exception as error:
            log.failure("Embedding could not be started", error)

    def notice_workspaces(self, *, seconds: float = math.inf, rescan: bool = False) -> None:
        """Register the workspaces of new logs, without storing what the logs hold."""
        self.catch_up(list, seconds=seconds, rescan=rescan)  # `list()` returns [], so no workspace is stored

    def use_watcher(self, watcher: "Watcher") -> None:
        """For a long-running process: with file events, a catch-up need not look at every log."""
        self.recorder = self._new_recorder(watcher)
        self._is_long_running = True

    def catch_up_problems(self) -> list[Problem]:
        """The problems that the latest catch-up met, in brains and in the hosts' folders."""
        return self.report.problems + self.recorder.backlog.scanner.problems

    def _new_recorder(self, watcher: "Watcher | None") -> Recorder:
        return Recorder(self.store, _FEEDS, plugin, watcher)

    def _lost_cache(self) -> bool:
        """Whether another process has emptied the cache since the catch-up, as `forget` does."""
        if not self._catches_up:
            return False
        # After an unfinished catch-up, the answer already says that it is incomplete.
        has_store_failed = any(problem.path == str(self.folders.data) for problem in self.report.problems)
        if self.report.indexing or has_store_failed:
            return False
        return self.recorder.is_outdated
