"""Reads the start of a Codex log."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from app.core.hosts.asking import fields_in, text_in
from app.core.hosts.base import LogHeader, RemovedWorktree, UnreadableLog
from app.core.hosts.codex import files, schema, speech
from app.core.hosts.codex.schema import Record, SessionMeta
from app.core.hosts.reading.lines import all_lines, first_line
from app.core.hosts.values import iso_time
from app.core.i18n import _

# A log without session_meta names its folder within this many lines, if at all.
FOLDER_WITHIN_LINES = 20
FOLDER_IN_CONTEXT = re.compile(r"(?:<cwd>|Current working directory: )([^<\n]+)")
# Codex's own worktrees are at `<root>/worktrees/<id>/<repository's name>`.
WORKTREE = re.compile(r"(?P<root>.*)[/\\]worktrees[/\\][^/\\]+[/\\](?P<name>[^/\\]+)")
# How many forks of forks are followed back.
MAX_ANCESTORS = 20


def read_header(path: str) -> LogHeader | None:
    first = read_session_meta(path)
    if not first:
        return None
    record, meta = first
    cwd = (meta.cwd or "") if record.payload else _folder_in_context(path)
    if cwd is None:
        return None
    spawn = fields_in(fields_in(meta.source, "subagent"), "thread_spawn")
    return LogHeader(
        session=meta.id,
        cwd=cwd,
        started=iso_time(record.timestamp),
        subagent=isinstance(meta.source, dict) and "subagent" in meta.source,
        parent=meta.parent_thread_id or text_in(spawn, "parent_thread_id"),
        removed_worktree=_removed_worktree(path, meta),
    )


def read_session_meta(path: str) -> tuple[Record, SessionMeta] | None:
    """Return the first record and its contents, or None for an empty log. Raises `UnreadableLog` or `OSError`."""
    line = first_line(path)
    if line is None:
        return None
    with suppress(ValueError, RecursionError):
        record = schema.decode_record(line)
        iso_time(record.timestamp)
        if record.type == "session_meta":
            return record, schema.decode_session_meta(record.payload)
        if not record.type:
            return record, schema.decode_session_meta(line)
    raise UnreadableLog(_("It is damaged or not a Codex log: it does not start with session_meta."))


def session_folders(root: Path) -> set[str]:
    """Return the folders in which the root's sessions started."""
    folders = set()
    for path in files.find_logs(root):
        if meta := _readable_meta(path):
            folders.add(meta.cwd or "")
    return folders


def _readable_meta(path: str) -> SessionMeta | None:
    try:
        first = read_session_meta(path)
    except (UnreadableLog, OSError):
        return None  # recording reports it
    return first[1] if first else None


def _folder_in_context(path: str) -> str | None:
    """Return the folder that the model was told of, "" if it was told of none, or None before the first prompt."""
    lines = list(islice(all_lines(path), FOLDER_WITHIN_LINES))
    for line in lines:
        with suppress(ValueError, RecursionError):
            for text in schema.texts_of(schema.decode_payload(line).content):
                if not speech.is_injected(text):
                    return ""
                if "<environment_context>" in text and (folder := FOLDER_IN_CONTEXT.search(text)):
                    return folder[1].strip()
    return "" if len(lines) == FOLDER_WITHIN_LINES else None


def _removed_worktree(path: str, meta: SessionMeta) -> RemovedWorktree | None:
    name = _removed_worktree_name(path, meta)
    if not name:
        return None
    # The nearest ancestor that did not run in a removed worktree too.
    ancestor = meta
    parent_folder = ""
    for _step in range(MAX_ANCESTORS):
        logs = files.find_logs(files.root_of(path), ancestor.forked_from_id) if ancestor.forked_from_id else []
        parent = _readable_meta(logs[0]) if logs else None
        if not parent:
            break
        if not _removed_worktree_name(path, parent):
            parent_folder = parent.cwd or ""
            break
        ancestor = parent
    return RemovedWorktree(
        name=name,
        parent_session=meta.forked_from_id or "",
        parent_folder=parent_folder,
        origin_url=text_in(meta.git, "repository_url"),
        commit=text_in(meta.git, "commit_hash"),
    )


def _removed_worktree_name(path: str, meta: SessionMeta) -> str:
    """Return the repository's name if the session ran in a worktree that Codex made and has removed, or else ""."""
    match = WORKTREE.match(meta.cwd or "")
    if not match or os.path.exists(os.path.join(match[0], ".git")):
        return ""
    is_own = match["root"].endswith(".codex") or Path(match["root"]) == files.root_of(path)
    return match["name"] if is_own else ""
