"""Catching up for agents' tool calls, in short steps, so that no call waits long behind an import or another call."""

import os
import time
from collections.abc import Collection
from contextlib import suppress

from app.core.callers.identify import Callers
from app.core.callers.lookup import Caller
from app.core.errors import UserError
from app.core.hosts.caller_rule import Request, TooEarly
from app.core.operations.agent_access import AgentAccess
from app.core.operations.memory import Memory
from app.core.recording.log_places import log_places
from app.core.recording.scanner import LogFile, LogScanner
from app.core.recording.watcher import WatchedFolder, Watcher, log_folders
from app.core.store.workspaces import Workspace
from app.core.system.polling import PollInterval

# How long one step may spend on storing.
SLICE_SECONDS = 0.5
# How long a call waits for everything to be stored. With the last commit and the search, it is answered within 5 s.
WAIT_SECONDS = 4.0
# The same, for a caller who has already been told that more is being stored.
LATER_WAIT_SECONDS = 0.5


class NotYet(Exception):
    """The call needs another step: its caller is not known yet, or its memory is still being stored."""


class AgentCalls:
    """What one MCP server remembers from call to call. Use it from one thread; only `watcher` may be shared."""

    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        """With a `folder`, every call comes from that workspace. `started` is when the server started."""
        self._memory = memory
        self._store = memory.store
        self._callers = Callers(memory.store, folder, started)
        self._unrecorded_logs = LogScanner()
        self._rescans = PollInterval(shortest_seconds=10, longest_seconds=300)
        self._follows = PollInterval(shortest_seconds=2, longest_seconds=10)
        # The folders whose brains are followed: the server's own, and those of its callers.
        self._followed_folders = {folder or os.curdir}
        # By path, the workspaces of callers who were answered before everything was stored.
        self.behind: dict[str, Workspace] = {}
        self.is_workspace_given = bool(folder)
        self.watcher = Watcher()
        memory.use_watcher(self.watcher)

    def identify(self, request: Request, waited: float) -> Caller:
        """Return the caller of a request. Raises `TooEarly`, or `UserError` if the caller cannot be identified."""
        caller = self._callers.identify(request, self._logs(), waited)
        self._followed_folders.add(caller.workspace.path)
        return caller

    def brains_of(self, workspace: Workspace) -> list[Workspace]:
        """The workspaces whose brains a caller in `workspace` searches."""
        registry = self._store.registry
        return registry.searchable(registry.refreshed(workspace))

    def import_more(self) -> None:
        """Spend up to `SLICE_SECONDS` on storing what is still new for the workspaces in `behind`."""
        behind = self.behind
        self.behind = {}

        def brains() -> list[Workspace]:
            by_id = {brain.id: brain for workspace in behind.values() for brain in self.brains_of(workspace)}
            return list(by_id.values())

        with suppress(UserError):  # the next call reports it
            if self._memory.catch_up(brains, seconds=SLICE_SECONDS).indexing:
                self.behind = behind

    def follow(self) -> None:
        """Store what is new for the callers and the server's own folder, so that it is embedded before a search."""
        if not (self.watcher.woken.is_set() or self._follows.is_due):
            return
        self.watcher.woken.clear()
        with self._follows.running(), suppress(UserError):  # the next call reports it
            report = self._memory.catch_up(self._followed_brains, seconds=SLICE_SECONDS, retry_failed=False)
            if report.indexing:
                self.watcher.woken.set()

    def rescan_if_due(self) -> list[WatchedFolder] | None:
        """Scan for changes that file events missed, if a scan is due. Return the folders to watch, or None if not."""
        memory = self._memory
        with suppress(UserError):
            if self._rescans.is_due and memory.settings.recording:
                with self._rescans.running():
                    memory.notice_workspaces(seconds=SLICE_SECONDS, rescan=True)
                return log_folders(memory.folders, memory.settings)
        return None

    def close(self) -> None:
        self.watcher.close()
        self._memory.close()

    def _followed_brains(self) -> list[Workspace]:
        brains: dict[str, Workspace] = {}
        for folder in self._followed_folders:
            with suppress(UserError):  # The folder may be gone.
                workspace = self._store.placement.find_workspace(folder)
                brains |= {brain.id: brain for brain in self.brains_of(workspace)}
        return list(brains.values())

    def _logs(self) -> Collection[LogFile]:
        memory = self._memory
        if memory.settings.recording:
            return memory.recorder.backlog.scanner.logs.values()
        # The recorder looks at no log until the person agrees, so telling the caller needs a scanner of its own.
        self._unrecorded_logs.scan(log_places(memory.folders, memory.settings))
        return self._unrecorded_logs.logs.values()


class AgentCall:
    """One tool call, as a `Requester`. An operation that raises `NotYet` for it is to be run again."""

    def __init__(self, calls: AgentCalls, request: Request) -> None:
        self.caller: Caller | None = None
        self._calls = calls
        self._request = request
        self._began = time.monotonic()
        self._steps = 0
        # Why the current step could not identify the caller.
        self._refusal: Exception | None = None

    @property
    def workspace_path(self) -> str:
        return self._known_caller().workspace.path

    def catch_up(self, memory: Memory) -> None:
        waited = self._waited()
        # A second search for the caller goes over every log, because an old session may have been resumed.
        rescan = self._steps > 0 and not self.caller
        self._steps += 1
        self._refusal = None

        def brains() -> list[Workspace]:
            # The recorder asks for these once it has looked at the logs, so one look also serves to find the caller.
            self._find_caller(waited)
            return self._calls.brains_of(self.caller.workspace) if self.caller else []

        report = memory.catch_up(brains, seconds=SLICE_SECONDS, rescan=rescan)
        self._find_caller(waited)  # the recorder may have given up before it asked
        caller = self._known_caller()
        if report.indexing:
            self._wait_or_fall_behind(memory.store.registry.refreshed(caller.workspace))

    def access(self, memory: Memory) -> AgentAccess:
        caller = self._known_caller()
        return AgentAccess(memory.store, caller, memory.report, is_workspace_given=self._calls.is_workspace_given)

    def _find_caller(self, waited: float) -> None:
        if self.caller or self._refusal:
            return
        try:
            self.caller = self._calls.identify(self._request, waited)
        except TooEarly:
            self._refusal = NotYet()
        except UserError as refusal:
            self._refusal = refusal

    def _known_caller(self) -> Caller:
        if not self.caller:
            raise self._refusal or NotYet()
        return self.caller

    def _wait_or_fall_behind(self, workspace: Workspace) -> None:
        """Ask for another step if there is time for one. Otherwise the rest is stored after the answer."""
        behind = self._calls.behind
        longest_wait = LATER_WAIT_SECONDS if workspace.path in behind else WAIT_SECONDS
        if self._waited() + SLICE_SECONDS < longest_wait:
            raise NotYet
        behind[workspace.path] = workspace

    def _waited(self) -> float:
        return time.monotonic() - self._began
