"""The server's work on memory, in short steps for one thread, so that no call waits long behind another."""

import time
from collections.abc import Collection
from contextlib import suppress

from msgspec.structs import replace

from app.agent.mcp.answers import Answers
from app.agent.mcp.arguments import Arguments, Pins, Search, Timeline
from app.core.callers.identify import Caller, Callers, Request, TooEarly
from app.core.errors import UserError
from app.core.memory import Memory
from app.core.recording.follow import PollInterval
from app.core.recording.recorder import Recorder
from app.core.recording.scanner import LogFile, LogScanner, host_roots
from app.core.recording.watcher import Watcher, log_folders
from app.core.store.workspaces import Workspace

SLICE_SECONDS = 0.5
WAIT_SECONDS = 4.0
"""With the last commit and the search, an answer comes within 5 s."""
LATER_WAIT_SECONDS = 0.5
"""For a caller who has been told already that more is being stored."""
LISTINGS = (Search, Timeline, Pins)


class Job:
    """One tool call on its way to an answer."""

    def __init__(self, request: Request, arguments: Arguments) -> None:
        self.request = request
        self.arguments = arguments
        self.caller: Caller | None = None
        self.steps = 0
        self._began = time.monotonic()

    @property
    def waited(self) -> float:
        return time.monotonic() - self._began


class Dispatcher:
    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        self._memory = memory
        self._callers = Callers(memory, folder, started)
        self.watcher = Watcher()
        self._recorder = Recorder(memory, self.watcher)
        self._unrecorded = LogScanner()
        self._rescans = PollInterval(10, 300)
        self._behind: dict[str, Workspace] = {}
        """The callers, by path, who were answered before all was stored."""

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    def step(self, job: Job) -> str | None:
        """The answer, or None if it needs another step."""
        try:
            return self._memory.healing(lambda: self._step(job))
        except TooEarly:
            return None
        finally:
            job.steps += 1

    def import_more(self) -> None:
        """Go on for a moment with what calls have left undone."""
        behind = self._behind
        self._behind = {}
        with suppress(UserError):  # the next call reports it
            report = self._recorder.catch_up(
                lambda: list({w.id: w for caller in behind.values() for w in self._read_by(caller)}.values()),
                seconds=SLICE_SECONDS,
            )
            self._behind = behind if report.indexing else {}

    def look_around(self) -> list[str] | None:
        """When it is due, notice what file events have missed. Returns the folders to watch."""
        with suppress(UserError):
            if self._rescans.is_due and self._memory.settings.recording:
                with self._rescans.running():
                    self._recorder.catch_up(list, seconds=SLICE_SECONDS, rescan=True)
                return log_folders(self._memory)
        return None

    def close(self) -> None:
        self.watcher.close()
        self._memory.close()

    def _step(self, job: Job) -> str | None:
        looked_at = job.waited
        refusals = list[Exception]()
        epoch = ""

        def scope() -> list[Workspace]:
            """The recorder asks once it has looked at the logs, so one look serves both."""
            nonlocal epoch
            epoch = self._memory.catalog.fact("epoch")
            if not job.caller and not refusals:
                try:
                    job.caller = self._callers.identify(job.request, self._logs(), looked_at)
                except (TooEarly, UserError) as refusal:
                    refusals.append(refusal)
            return self._read_by(job.caller.workspace) if job.caller else []

        # A second look for the caller goes over every log: an old session may have been resumed.
        report = self._recorder.catch_up(scope, seconds=SLICE_SECONDS, rescan=job.steps > 0 and not job.caller)
        if not job.caller:
            scope()
        if not job.caller:
            raise refusals[0]
        workspace = self._current(job.caller.workspace)
        if report.indexing:
            if job.waited + SLICE_SECONDS < (LATER_WAIT_SECONDS if workspace.path in self._behind else WAIT_SECONDS):
                return None
            self._behind[workspace.path] = workspace
        caller = replace(job.caller, workspace=workspace)
        answer = Answers(self._memory, caller, report, is_fixed=bool(self._callers.folder)).to(job.arguments)
        # Forgetting in another process empties the cache, and what was read from it then is too little.
        is_doubtful = isinstance(job.arguments, LISTINGS) and epoch != self._memory.catalog.fact("epoch")
        return None if is_doubtful and job.waited < WAIT_SECONDS else answer

    def _logs(self) -> Collection[LogFile]:
        memory = self._memory
        scanner = self._recorder.backlog.scanner
        if not memory.settings.recording:  # the recorder must not see them yet
            scanner = self._unrecorded
            scanner.scan(host_roots(memory.folders, memory.settings))
        return scanner.logs.values()

    def _current(self, workspace: Workspace) -> Workspace:
        """Links and mutes may have changed, or it may have been registered."""
        return self._memory.registry.by_id(workspace.id) or self._memory.registry.at(workspace.path)

    def _read_by(self, workspace: Workspace) -> list[Workspace]:
        return self._memory.searchable(self._current(workspace))
