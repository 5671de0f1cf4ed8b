"""What an agent may see and change. It sees the brains that its workspace searches, and writes only to its own.

The messages here are for the agent, so they are not translated.
"""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from app.core.callers.lookup import Caller
from app.core.errors import Problem, UserError
from app.core.hosts.caller_rule import AMBIGUOUS
from app.core.operations.access import Access
from app.core.results import SyncReport
from app.core.search_options import Asker
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.system.writing_lock import Wait

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

# How long a call waits for the writing lock. It goes first in the queue, and a long import gives way well within this.
LOCK_SECONDS = 4.0

NOT_STARTED = "Recording has not been started."
NOT_STARTED_REMEDY = "The user can run `memory-calendar sync`, or open the window."
_LEFT_OUT = "The user has left this workspace out of recording."
_LEFT_OUT_REMEDY = "They can change that in Memory Calendar's settings."


class AgentAccess(Access):
    # A link shares what was said, but not the other workspace's tool output and reasoning.
    sees_linked_originals = False

    def __init__(self, store: Store, caller: Caller, report: SyncReport, *, is_workspace_given: bool) -> None:
        """`is_workspace_given` says that the server was started with `-w`."""
        super().__init__(store, store.registry.refreshed(caller.workspace), report)
        self._sessions = caller.sessions
        self._is_left_out = caller.is_left_out
        self._is_workspace_given = is_workspace_given

    def listed(self) -> list[Workspace]:
        registry = self._store.registry
        if self.own.muted or not registry.read_by(self.own):
            require_recording(self.own)  # raises, with the reason why there is nothing to see
        return registry.searchable(self.own)

    def reported(self) -> list[Workspace]:
        return self.listed()

    def readable(self) -> list[Workspace]:
        return self.listed()

    def note_owners(self) -> list[Workspace]:
        return self.listed()

    def problems(self) -> list[Problem]:
        """Return only the problems that concern the caller. The others would give away other workspaces' paths."""
        visible_paths = {workspace.path for workspace in self._store.registry.searchable(self.own)}
        problems = []
        if self._is_left_out:
            problems.append(Problem(self.own.path, _LEFT_OUT, _LEFT_OUT_REMEDY))
        for problem in self._report.problems:
            if problem.path == str(self._store.folders.data):
                cause = problem.reason.rpartition(": ")[2]  # the reason may start with another workspace's file
                problems.append(Problem(problem.path, f"New messages could not be stored: {cause}"))
            elif problem.path in visible_paths:
                problems.append(problem)
        return problems

    def asker(self) -> Asker | None:
        return Asker(self._sessions[0]) if self._sessions else None

    def calling_session(self) -> str | None:
        return self._sessions[0] if len(self._sessions) == 1 else None

    def checkpoint_session(self) -> str | None:
        if not self._store.settings.recording:
            raise UserError(f"{NOT_STARTED} {NOT_STARTED_REMEDY}")
        if len(self._sessions) > 1:
            raise UserError(AMBIGUOUS)
        if self._sessions:
            return self._sessions[0]
        if not self._is_workspace_given:
            raise UserError("No log shows the session that calls, so it has nothing to make a checkpoint of.")
        return None

    def writing(self) -> AbstractContextManager["Transaction"]:
        return self._store.writing(Wait(limit=LOCK_SECONDS, is_urgent=True))

    def check_may_add(self) -> None:
        if self._is_left_out:
            raise UserError(f"{_LEFT_OUT} {_LEFT_OUT_REMEDY}")
        require_recording(self.own)

    def check_may_remove(self) -> None:
        require_recording(self.own)
