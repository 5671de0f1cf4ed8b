"""Imports an export into a workspace."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from app.core.errors import Problem, UserError
from app.core.hosts.exports.files import Export, ExportEntry
from app.core.i18n import _
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory, ProgressCallback
from app.core.recording.packing.pack_importer import PackImporter
from app.core.recording.packing.packer import Packer, PackerState
from app.core.records import Conversation, Label, Pack, Pin
from app.core.results import Progress, SyncReport
from app.core.settings import Settings
from app.core.store.sessions.labels import adopt_label
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace, require_recording

# How often an import commits, unless another process wants the writing lock sooner.
TRANSACTION_SECONDS = 2.0
# An export is read once to check it, and once to store it.
PASSES = 2


class _Added(NamedTuple):
    """What storing one entry of an export has added."""

    # A new pin counts as a message.
    messages: int = 0
    # Actions and checkpoints of messages that were stored already, and sessions' titles and stars.
    filled_in: int = 0


def import_export(memory: Memory, scope: Scope, path: Path) -> SyncReport:
    """Store a ChatGPT or Claude.ai export, or one of ours. What is there already is not added again."""

    def change(access: Access) -> SyncReport:
        require_recording(access.own)
        with memory.progress(_("Importing")) as progress:
            return _import(memory, access.own, path, progress)

    return memory.change(scope, change)


def _import(memory: Memory, workspace: Workspace, path: Path, progress: ProgressCallback | None) -> SyncReport:
    store = memory.store
    export = Export(path)
    # The export is read to its end first, so that a damaged one changes nothing.
    problems = [entry for entry in _entries(export, progress, passes_done=0) if isinstance(entry, Problem)]
    report = SyncReport(problems=problems)
    workspace = store.placement.ensure_registered(workspace)
    # An export holds checkpoints from elsewhere, to which the times of this workspace's mutes do not apply.
    never_muted = replace(workspace, silences=[])
    session_ids = set()
    remaining = _entries(export, progress, passes_done=1)
    is_finished = False
    while not is_finished:
        with store.writing() as transaction:
            _catch_up_or_refuse(memory, workspace)
            deadline = time.monotonic() + TRANSACTION_SECONDS
            is_finished = True
            for entry in remaining:
                added = _store_entry(transaction, never_muted, store.settings, entry)
                report.messages += added.messages
                report.filled_in += added.filled_in
                if added.messages and isinstance(entry, Conversation | Pack):
                    session_ids.add(entry.session_id)
                if store.lock.should_give_way() or time.monotonic() > deadline:
                    is_finished = False
                    break
    report.sessions = len(session_ids)
    return report


def _entries(export: Export, progress: ProgressCallback | None, *, passes_done: int) -> Iterator[ExportEntry]:
    """Yield the export's entries, and report the progress as a share of both passes."""
    for entry in export:
        yield entry
        if progress:
            done_bytes = export.total_bytes * passes_done + export.read_bytes
            progress(Progress(done_bytes, export.total_bytes * PASSES))


def _catch_up_or_refuse(memory: Memory, workspace: Workspace) -> None:
    """Raise `UserError` if the brain cannot be brought up to date, because what it already holds is then unknown."""
    # The recorder is used directly, because a progress display is open already.
    problems = memory.recorder.catch_up(lambda: [workspace]).problems
    for problem in problems:
        if problem.path in (workspace.path, str(memory.folders.data)):
            raise UserError(problem.reason)


def _store_entry(transaction: Transaction, workspace: Workspace, settings: Settings, entry: ExportEntry) -> _Added:
    if isinstance(entry, Pin):
        return _Added(messages=int(transaction.adopt_pin(workspace, entry)))
    if isinstance(entry, Label):
        return _Added(filled_in=int(adopt_label(transaction, workspace, entry)))
    if isinstance(entry, Pack):
        importer = PackImporter(transaction, workspace, settings, entry)
        importer.run()
        importer.save()
        return _Added(messages=importer.added, filled_in=importer.filled_in)
    if isinstance(entry, Conversation) and entry.messages:
        packer = Packer(transaction, workspace, settings, entry.host, entry.session_id, PackerState())
        packer.adopt(entry.messages, entry.title)
        packer.save()
        return _Added(messages=packer.added)
    return _Added()
