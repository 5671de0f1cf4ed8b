"""Who asks for an operation, and what they may see and change. These are a person's rules; an agent's are stricter."""

import math
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from app.core.errors import Problem
from app.core.results import SyncReport
from app.core.search_options import Asker
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.operations.memory import Memory
    from app.core.store.transaction import Transaction


class Access:
    """What one request may see and change, as of its catch-up."""

    # Whether the original events of linked brains, with tool output and reasoning, may be seen.
    sees_linked_originals = True

    def __init__(self, store: Store, workspace: Workspace | None, report: SyncReport) -> None:
        self._store = store
        self._report = report
        # None for a request about all workspaces.
        self.workspace = workspace

    @property
    def own(self) -> Workspace:
        """The request's workspace, for an operation that needs one. Raises `ValueError` in a request about all."""
        if self.workspace is None:
            raise ValueError("this operation needs one workspace")
        return self.workspace

    @property
    def is_indexing(self) -> bool:
        """Whether more is still being stored, so that an answer may be incomplete."""
        return self._report.indexing

    def own_or_all(self) -> list[Workspace]:
        """The workspace without its linked brains, or every workspace."""
        return [self.workspace] if self.workspace else self._store.registry.all()

    def listed(self) -> list[Workspace]:
        """The workspaces whose packs and pins appear in lists."""
        return self._store.registry.browsable(self.workspace)

    def reported(self) -> list[Workspace]:
        """The workspaces that a report covers. A person's report on one workspace leaves out its linked brains."""
        return self.own_or_all()

    def readable(self) -> list[Workspace]:
        """The workspaces in which an id is looked up. The request's comes first, even if unlinked from its brain."""
        if self.workspace is None:
            return self.listed()
        return [self.workspace, *self.listed()]

    def note_owners(self) -> list[Workspace]:
        """The workspaces whose notes may have their confidence raised by this request."""
        return [self.own, *self._store.registry.searchable(self.own)]

    def problems(self) -> list[Problem]:
        """The problems of the catch-up that may be shown with an answer."""
        return self._report.problems

    def asker(self) -> Asker | None:
        """The agent's session that asks, so that its current turn is left out of the hits. None for a person."""
        return None

    def calling_session(self) -> str | None:
        """The session that makes the request, if it is an agent's and that is certain."""
        return None

    def checkpoint_session(self) -> str | None:
        """The session to make a checkpoint in. None means the workspace's latest."""
        return None

    def writing(self) -> AbstractContextManager["Transaction"]:
        """Open a transaction under the writing lock. A subclass may limit the wait for the lock."""
        return self._store.writing()

    def check_may_add(self) -> None:
        """Raises `UserError` if the requester may add nothing to its brain."""

    def check_may_remove(self) -> None:
        """Raises `UserError` if the requester may remove nothing from its brain."""


class Requester(Protocol):
    """A person's `Scope`, or an agent's `AgentCall`."""

    def catch_up(self, memory: "Memory") -> None:
        """Store what is new in the brains that the request can reach."""

    def access(self, memory: "Memory") -> Access: ...


class Scope(Struct, frozen=True, omit_defaults=True):
    """Where a person asks from. It can be sent to another thread or process."""

    # Any folder in the workspace, or None for all workspaces.
    path: str | None = None
    # How long to catch up before going on with what is stored by then. None waits for everything.
    wait_seconds: float | None = None

    def catch_up(self, memory: "Memory") -> None:
        store = memory.store

        def reachable() -> list[Workspace]:
            workspace = self.workspace(store)
            others = store.registry.browsable(workspace)
            if workspace is None:
                return others
            return [workspace, *(other for other in others if other.id != workspace.id)]

        memory.catch_up(reachable, seconds=self.wait_seconds or math.inf)

    def access(self, memory: "Memory") -> Access:
        return Access(memory.store, self.workspace(memory.store), memory.report)

    def workspace(self, store: Store) -> Workspace | None:
        return None if self.path is None else store.placement.find_workspace(self.path)


EVERYWHERE = Scope()
