"""Reads a Memory-Like-A-Tree setup: its config, scores, archive and issues. Nothing here writes."""

import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from app.core.errors import Problem, UserError, describe
from app.core.i18n import _
from app.core.results.tree import IssueStatus
from app.core.settings import TreeSettings
from app.core.store.workspaces import canonical
from app.core.system.folders import Folders
from app.core.tree import places
from app.core.tree.agents import DEFAULT_AGENT
from app.core.tree.issues import Issue
from app.core.tree.markdown.sections import with_lf_endings

DEFAULT_BASE_FOLDER = "~/.memory-like-a-tree"
# For each of our tree settings, the dotted key under which the old config has it.
OLD_CONFIG_KEYS = {
    "start": "confidence.initial",
    "hitBoost": "confidence.search_boost",
    "useBoost": "confidence.use_boost",
    "confirmed": "confidence.confirm_value",
    "graceDays": "decay.grace_period_days",
    "decayP1": "decay.rates.P1",
    "decayP2": "decay.rates.P2",
    "threshold": "cleanup.archive_threshold",
}

# Any other status is read as "open".
_ISSUE_STATUSES: dict[str, IssueStatus] = {"closed": "closed", "in-progress": "in-progress"}

T = TypeVar("T")


class _Agent(Struct):
    """An entry of `agents` in the config."""

    name: str
    workspace: str
    memory_file: str = places.MAIN_FILE
    memory_dir: str = places.NOTES_FOLDER


class _Paths(Struct):
    """The `paths` of the config."""

    base_dir: str | None = None
    data_dir: str | None = None
    archive_dir: str | None = None


class _Config(Struct):
    """The parts of memory-like-a-tree.json that are not settings."""

    paths: _Paths = field(default_factory=_Paths)
    agents: list[_Agent] = []


class OldMemory(Struct):
    """A memory, which is the old word for a note, as the old database has it."""

    # The agent's name and the memory's name, with a colon between them.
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
    """The content of confidence-db.json."""

    memories: dict[str, OldMemory] = {}


class _ArchiveFile(Struct):
    """The content of a `.json` file in the old archive."""

    original_memory: OldMemory
    archived_at: str = "?"


class _OldIssue(Struct):
    """An entry of the issue index. The issue's body is in a Markdown file of its own."""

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
    """The content of `.issues/index.json`."""

    issues: list[_OldIssue] = []


class OldSetup(Struct):
    """Everything that can be adopted from a setup."""

    # The folder of each agent, by its name.
    agents: dict[str, str]
    # Our tree settings as they will be after adoption, and the values in them that differ from the current ones.
    settings: TreeSettings
    changed_settings: dict[str, object]
    # The memories in the confidence database, and those in the archive.
    scores: list[OldMemory]
    archived: list[OldMemory]
    issues: list[Issue]
    # The files and agents that are left out.
    problems: list[Problem]


def read_setup(config_path: Path, folders: Folders, current_settings: TreeSettings) -> OldSetup:
    """Read the setup that a memory-like-a-tree.json describes."""
    current_values = msgspec.to_builtins(current_settings)
    try:
        raw_config = msgspec.json.decode(config_path.read_text("utf-8-sig"), type=dict[str, Any])
        config = msgspec.convert(raw_config, _Config)
        changed_settings = _changed_settings(raw_config, current_values)
        settings = msgspec.convert(current_values | changed_settings, TreeSettings)
    except ValueError as error:
        message = _("{path} is not a memory-like-a-tree.json ({cause}). Correct it as UTF-8 JSON.")
        raise UserError(message.format(path=config_path, cause=error)) from None
    reader = _SetupReader(config, config_path.absolute().parent, folders)
    return OldSetup(
        agents=reader.read_agents(),
        settings=settings,
        changed_settings=changed_settings,
        scores=reader.read_scores(),
        archived=reader.read_archive(),
        issues=reader.read_issues(),
        problems=reader.problems,
    )


def _changed_settings(raw_config: dict[str, Any], current_values: dict[str, object]) -> dict[str, object]:
    """Return the values in the old config that differ from ours, by the names of our settings."""
    changed: dict[str, object] = {}
    for name, dotted_key in OLD_CONFIG_KEYS.items():
        value: Any = raw_config
        for key in dotted_key.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None and value != current_values[name]:
            changed[name] = value
    return changed


class _SetupReader:
    """Finds and reads the files that a config refers to. What has to be left out is collected in `problems`."""

    def __init__(self, config: _Config, config_folder: Path, folders: Folders) -> None:
        self._config = config
        self._config_folder = config_folder
        self._folders = folders
        self.problems: list[Problem] = []
        # Some of the old scripts ignore the config, so the default folders count as well as the configured ones.
        paths = config.paths
        self._base_folders = self._with_configured([self._resolve(DEFAULT_BASE_FOLDER)], paths.base_dir)
        default_data_folders = [base / "data" for base in self._base_folders]
        self._data_folders = self._with_configured(default_data_folders, paths.data_dir)
        default_archive_folders = [data / "archive" for data in self._data_folders]
        self._archive_folders = self._with_configured(default_archive_folders, paths.archive_dir)

    def read_agents(self) -> dict[str, str]:
        """Return the folder of each agent by its name. A config without agents has one in the base folder."""
        default_agent = _Agent(name=DEFAULT_AGENT, workspace=str(self._base_folders[-1] / "workspace"))
        paths_by_name: dict[str, str] = {}
        for agent in self._config.agents or [default_agent]:
            name = agent.name.strip()
            path = canonical(self._resolve(agent.workspace))
            _require_standard_file_names(agent)
            taken_names = {other.casefold() for other in paths_by_name}
            if not name or name.casefold() in taken_names or path in paths_by_name.values():
                raise UserError(_("Each agent in the config needs a name and a folder of its own. Correct it."))
            if os.path.isdir(path):
                paths_by_name[name] = path
            else:
                self.problems.append(Problem(path, _("The folder is missing, so this agent is left out.")))
        if not paths_by_name:
            raise UserError(_("None of the config's workspaces exists. Correct their paths in it."))
        return paths_by_name

    def read_scores(self) -> list[OldMemory]:
        memories: list[OldMemory] = []
        for folder in self._data_folders:
            if database := self._load(folder / "confidence-db.json", _Database):
                memories += database.memories.values()
        return memories

    def read_archive(self) -> list[OldMemory]:
        """Read both forms of the old archive: `.json` files of one memory, and `.jsonl` files of one a line."""
        memories = []
        for folder in self._archive_folders:
            for path in sorted(folder.glob("*.json")):
                if file := self._load(path, _ArchiveFile):
                    memories.append(msgspec.structs.replace(file.original_memory, archived_at=file.archived_at))
            for path in sorted(folder.glob("*.jsonl")):
                memories += self._load_lines(path)
        return memories

    def read_issues(self) -> list[Issue]:
        """Read the issues of the first `.issues` folder that has a readable index."""
        parents = []
        if chosen := self._folders.environment.get("MLAT_ISSUE_DIR"):
            parents.append(self._resolve(chosen))
        parents += [self._config_folder, self._config_folder / "issue-manager"]
        parents += [base / "issue-manager" for base in reversed(self._base_folders)]
        for parent in parents:
            folder = parent if parent.name == ".issues" else parent / ".issues"
            if index := self._load(folder / "index.json", _IssueIndex):
                return [_convert_issue(old, folder) for old in index.issues]
        return []

    def _resolve(self, path: str) -> Path:
        """Resolve a path of the config, which may start with `~` or be relative to the config's folder."""
        if path == "~" or path.startswith(("~/", "~\\")):
            return self._folders.home / path[len("~/") :]
        return self._config_folder / path

    def _with_configured(self, defaults: list[Path], configured: str | None) -> list[Path]:
        """Return the default folders, followed by the configured one if that is another."""
        if not configured:
            return defaults
        folder = self._resolve(configured)
        return defaults if folder in defaults else [*defaults, folder]

    def _load_lines(self, path: Path) -> list[OldMemory]:
        memories = []
        for line in path.read_text("utf-8-sig", errors="replace").split("\n"):
            if not line.strip():
                continue
            if memory := self._load(path, OldMemory, text=line):
                memories.append(memory)
        return memories

    def _load(self, path: Path, kind: type[T], text: str | None = None) -> T | None:
        """Decode a JSON file, or the given `text` from it. Returns None if it is missing or cannot be read."""
        try:
            if text is None:
                text = path.read_text("utf-8-sig")
            return msgspec.json.decode(text, type=kind)
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            reason = _("It cannot be read ({cause}), and is left out.").format(cause=describe(error))
            self.problems.append(Problem(str(path), reason))
            return None


def _require_standard_file_names(agent: _Agent) -> None:
    if agent.memory_file != places.MAIN_FILE or agent.memory_dir.strip("/") != places.NOTES_FOLDER:
        message = _("The agent {name!r} has other names for MEMORY.md or memory/. Rename them, also in the config.")
        raise UserError(message.format(name=agent.name.strip()))


def _convert_issue(old: _OldIssue, folder: Path) -> Issue:
    assignee = old.assignee or ""
    return Issue(
        id=old.id,
        title=old.title,
        status=_ISSUE_STATUSES.get(old.status, "open"),
        body=_read_issue_body(folder, old.id),
        priority=old.priority or "",
        labels=old.labels,
        assignee="" if assignee == "unassigned" else assignee,
        created=old.created_at,
        closed=old.closed_at or "",
        resolution=old.resolution or "",
        # This identifies the old issue, so that it is not adopted twice.
        adopted=f"{old.id} {old.created_at}",
    )


def _read_issue_body(folder: Path, number: int) -> str:
    """Return the text of a file such as `open/007-title.md`, without its front matter."""
    for path in sorted(folder.glob(f"*/{number:03}-*.md")):
        if path.is_file():
            text = with_lf_endings(path.read_text("utf-8-sig", errors="replace"))
            if text.startswith("---\n"):
                text = text.partition("\n---\n")[2]
            return text.strip()
    return ""
