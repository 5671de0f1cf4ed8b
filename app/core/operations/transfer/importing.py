"""Imports an export into a workspace."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from app.core.errors import Problem, UserError
from app.core.hosts.exports.files import Export, ExportEntry
from app.core.i18n import _
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.recording.packer import Packer, PackerState
from app.core.records import Conversation
from app.core.results import Progress, SyncReport
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace, require_recording

TURN_SECONDS = 2.0


def import_export(memory: Memory, scope: Scope, path: Path) -> SyncReport:
    """A ChatGPT or Claude.ai export, or one of ours. What is there already is not added again."""

    def change(access: Access) -> SyncReport:
        require_recording(access.own)
        with memory.progress(_("Importing")) as progress:
            return _import(memory, access.own, path, progress)

    return memory.change(scope, change)


def _import(
    memory: Memory, workspace: Workspace, path: Path, progress: Callable[[Progress], None] | None
) -> SyncReport:
    store = memory.store
    export = Export(path)

    def entries(passes_done: int) -> Iterator[ExportEntry]:
        for entry in export:
            yield entry
            if progress:
                progress(Progress(export.size * passes_done + export.done, export.size * 2))

    # Read it to its end first, so that a damaged one changes nothing.
    report = SyncReport(problems=[entry for entry in entries(0) if isinstance(entry, Problem)])
    workspace = store.placement.registered(workspace)
    recorder = memory.recorder  # used directly, because a progress display is open already
    sessions = set()
    remaining = entries(1)
    finished = False
    while not finished:
        with store.writing() as transaction:
            if failures := recorder.catch_up(lambda: [workspace]).problems:  # what is there already would be unknown
                raise UserError(failures[0].reason)
            ends = time.monotonic() + TURN_SECONDS
            finished = True
            for entry in remaining:
                if added := _store(store, transaction, workspace, entry):
                    report.messages += added
                    sessions.update([entry.session_id] if isinstance(entry, Conversation) else [])
                if time.monotonic() > ends:
                    finished = False
                    break
    report.sessions = len(sessions)
    return report


def _store(store: Store, transaction: Transaction, workspace: Workspace, entry: ExportEntry) -> int:
    if isinstance(entry, Conversation):
        if not entry.messages:
            return 0
        packer = Packer(transaction, workspace, store.settings, entry.host, entry.session_id, PackerState())
        packer.adopt(entry.messages, entry.title)
        packer.save()
        return packer.added
    return 0 if isinstance(entry, Problem) else int(transaction.adopt_pin(workspace, entry))
