"""DSH's files: the logs at `sessions/<project>/<session>/session[.vN].jsonl[.zstd]`, and its list of workspaces."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct, field

# The newest version of the log format that can be read.
NEWEST_FORMAT = 4
USUAL_LOG = f"session.v{NEWEST_FORMAT}.jsonl.zstd"
LOG_NAME = re.compile(r"session(?:\.v(?P<version>\d+))?\.jsonl(?:\.zstd)?")
WORKSPACE_FILE = "storages/workspace.json"


class _WorkspaceRow(Struct):
    path: str = ""
    title: str = ""


class _Tables(Struct):
    workspaces: dict[str, _WorkspaceRow] = {}


class _GlobalState(Struct, rename="camel"):
    archived_session_ids: set[str] = set()


class _WorkspaceFile(Struct):
    global_state: _GlobalState = field(default_factory=_GlobalState, name="global")
    tables: _Tables = field(default_factory=_Tables)


def pick_logs(names: list[str]) -> list[str]:
    """Pick the log in the newest format, because DSH leaves the old file beside one that it has upgraded."""
    versions_and_names = []
    for name in names:
        if match := LOG_NAME.fullmatch(name):
            versions_and_names.append((int(match["version"] or 0), name))
    if not versions_and_names:
        return []
    _version, newest = max(versions_and_names)
    return [newest]


def archived_sessions(root: Path) -> set[str]:
    return _read_workspace_file(root).global_state.archived_session_ids


def workspace_names(root: Path) -> dict[str, str]:
    return {row.path: row.title for row in _read_workspace_file(root).tables.workspaces.values()}


def _read_workspace_file(root: Path) -> _WorkspaceFile:
    """Read DSH's list of workspaces. It holds no conversation, so a missing or half-written one counts as empty."""
    try:
        return msgspec.json.decode((root / WORKSPACE_FILE).read_bytes(), type=_WorkspaceFile)
    except (OSError, ValueError, RecursionError):
        return _WorkspaceFile()
