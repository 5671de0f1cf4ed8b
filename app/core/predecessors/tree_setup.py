"""Reads a Memory-Like-A-Tree setup: its config, scores, archive and issues. Nothing here writes."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from app.core.errors import Problem, UserError, describe
from app.core.i18n import _
from app.core.results.tree import IssueStatus
from app.core.settings import TreeSettings
from app.core.store.store import Store
from app.core.store.workspaces import canonical
from app.core.tree import places
from app.core.tree.agents import DEFAULT_AGENT
from app.core.tree.issues import Issue
from app.core.tree.sections import plain_lines

BASE = "~/.memory-like-a-tree"
SETTINGS = {
    "start": "confidence.initial",
    "hitBoost": "confidence.search_boost",
    "useBoost": "confidence.use_boost",
    "confirmed": "confidence.confirm_value",
    "graceDays": "decay.grace_period_days",
    "decayP1": "decay.rates.P1",
    "decayP2": "decay.rates.P2",
    "threshold": "cleanup.archive_threshold",
}
"""Where the old config has each of ours."""
T = TypeVar("T")


class _Agent(Struct):
    name: str
    workspace: str
    memory_file: str = places.MAIN_FILE
    memory_dir: str = places.FOLDER


class _Paths(Struct):
    base_dir: str | None = None
    data_dir: str | None = None
    archive_dir: str | None = None


class _Config(Struct):
    paths: _Paths = field(default_factory=_Paths)
    agents: list[_Agent] = []


class Row(Struct):
    """A memory as the old database has it."""

    id: str
    agent: str = ""
    file: str = ""
    title: str = ""
    priority: str | None = None
    confidence: float | None = None
    content_hash: str = ""
    content_preview: str = ""
    archived_at: str = ""


class _Database(Struct):
    memories: dict[str, Row] = {}


class _Archived(Struct):
    original_memory: Row
    archived_at: str = "?"


class _OldIssue(Struct):
    id: int
    title: str
    status: str = "open"
    priority: str | None = None
    labels: list[str] = []
    assignee: str | None = None
    created_at: str = ""
    closed_at: str | None = None
    resolution: str | None = None
    file: str = ""


class _IssueIndex(Struct):
    issues: list[_OldIssue] = []


class OldSetup:
    def __init__(self, store: Store, config: Path) -> None:
        self._home = store.folders.home
        self._folder = config.absolute().parent
        self.problems: list[Problem] = []
        try:
            typed = msgspec.json.decode(config.read_text("utf-8-sig"), type=dict[str, Any])
            parsed = msgspec.convert(typed, _Config)
            self.changed_settings = _changed_settings(typed, store.settings.tree)
            current = msgspec.to_builtins(store.settings.tree)
            self.settings = msgspec.convert(current | self.changed_settings, TreeSettings)
        except ValueError as error:
            raise UserError(
                _("{path} is not a memory-like-a-tree.json ({cause}). Correct it as UTF-8 JSON.").format(
                    path=config, cause=error
                )
            ) from None
        paths = parsed.paths
        # Some of the old scripts ignore the config, so its default folder counts too.
        bases = _distinct(self._path(BASE), self._path(paths.base_dir or BASE))
        data = _distinct(*(base / "data" for base in bases), paths.data_dir and self._path(paths.data_dir))
        archives = _distinct(*(d / "archive" for d in data), paths.archive_dir and self._path(paths.archive_dir))
        self.agents = self._agents(parsed.agents or [_Agent(DEFAULT_AGENT, str(bases[-1] / "workspace"))])
        """Each one's folder, by name."""
        databases = (self._load(folder / "confidence-db.json", _Database) for folder in data)
        self.scores = [row for database in databases if database for row in database.memories.values()]
        self.archived = [row for folder in archives for row in self._archive(folder)]
        self.issues = self._issues(store.folders.environment.get("MLAT_ISSUE_DIR", ""), bases)

    def _path(self, typed: str) -> Path:
        is_home = typed == "~" or typed.startswith(("~/", "~\\"))
        return self._home / typed[2:] if is_home else self._folder / typed

    def _agents(self, agents: list[_Agent]) -> dict[str, str]:
        found: dict[str, str] = {}
        for agent in agents:
            name = agent.name.strip()
            path = canonical(self._path(agent.workspace))
            if (agent.memory_file, agent.memory_dir.strip("/")) != (places.MAIN_FILE, places.FOLDER):
                raise UserError(
                    _(
                        "The agent {name!r} has other names for MEMORY.md or memory/. Rename them, also in the config."
                    ).format(name=name)
                )
            if not name or name.casefold() in map(str.casefold, found) or path in found.values():
                raise UserError(_("Each agent in the config needs a name and a folder of its own. Correct it."))
            if os.path.isdir(path):
                found[name] = path
            else:
                self.problems.append(Problem(path, _("The folder is missing, so this agent is left out.")))
        if not found:
            raise UserError(_("None of the config's workspaces exists. Correct their paths in it."))
        return found

    def _load(self, path: Path, kind: type[T], text: str | None = None) -> T | None:
        try:
            return msgspec.json.decode(path.read_text("utf-8-sig") if text is None else text, type=kind)
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            reason = _("It cannot be read ({cause}), and is left out.").format(cause=describe(error))
            self.problems.append(Problem(str(path), reason))
            return None

    def _archive(self, folder: Path) -> Iterator[Row]:
        for path in sorted(folder.glob("*.json")):
            if entry := self._load(path, _Archived):
                yield msgspec.structs.replace(entry.original_memory, archived_at=entry.archived_at)
        for path in sorted(folder.glob("*.jsonl")):
            lines = filter(str.strip, path.read_text("utf-8-sig", "replace").split("\n"))
            yield from filter(None, (self._load(path, Row, line) for line in lines))

    def _issues(self, chosen: str, bases: list[Path]) -> list[Issue]:
        parents = [self._path(chosen)] if chosen else []
        parents += [self._folder, *(base / "issue-manager" for base in (self._folder, *reversed(bases)))]
        for folder in (parent if parent.name == ".issues" else parent / ".issues" for parent in parents):
            if index := self._load(folder / "index.json", _IssueIndex):
                return [_issue(old, folder) for old in index.issues]
        return []


def _issue(old: _OldIssue, folder: Path) -> Issue:
    path = next((path for path in sorted(folder.glob(f"*/{old.id:03}-*.md")) if path.is_file()), None)
    text = plain_lines(path.read_text("utf-8-sig", "replace")) if path else ""
    status: IssueStatus = (
        "closed" if old.status == "closed" else "in-progress" if old.status == "in-progress" else "open"
    )
    return Issue(
        id=old.id,
        title=old.title,
        status=status,
        body=(text.partition("\n---\n")[2] if text.startswith("---\n") else text).strip(),
        priority=old.priority or "",
        labels=old.labels,
        assignee="" if old.assignee in (None, "unassigned") else str(old.assignee),
        created=old.created_at,
        closed=old.closed_at or "",
        resolution=old.resolution or "",
        adopted=f"{old.id} {old.created_at}",
    )


def _changed_settings(typed: dict[str, Any], current: TreeSettings) -> dict[str, object]:
    changed = {}
    ours = msgspec.to_builtins(current)
    for name, place in SETTINGS.items():
        value: Any = typed
        for key in place.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None and value != ours[name]:
            changed[name] = value
    return changed


def _distinct(*paths: Path | str | None) -> list[Path]:
    return list(dict.fromkeys(Path(path) for path in paths if path))
