"""Adopts a Memory-Like-A-Tree setup. Its files stay as they are, and adopting it again changes nothing."""

import hashlib
import re
from collections import defaultdict
from itertools import combinations
from pathlib import PurePosixPath, PureWindowsPath

from msgspec import Struct

from app.core.i18n import _
from app.core.predecessors.tree_setup import OLD_CONFIG_KEYS, OldMemory, OldSetup
from app.core.results.tree import PRIORITIES
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.tree import agents, archive, editing, events, identity, issues, places
from app.core.tree.events import NoteEvent
from app.core.tree.markdown import composing, sections
from app.core.tree.scanning import Scan, ScannedNote

# The old database names a memory by this much of its title, and keeps this much of the MD5 hash of its content.
OLD_NAME_CHARS = 30
OLD_HASH_CHARS = 12
# The old setup calls a note a "memory", and ends it only at a heading with a priority. So one memory may span several
# of the pieces into which we split a note file, up to this many.
MAX_PIECES_PER_MEMORY = 30

# "## [P1] Title" or "## P1 Title".
_OLD_HEADING = re.compile(r"^## +\[?P[0-2]\]? *(?P<title>.*)$", re.MULTILINE)


class _OldKey(Struct, frozen=True):
    """What the old database identifies a memory by."""

    name: str
    content_hash: str


def describe_adoption(store: Store, old: OldSetup) -> str:
    """Describe what `adopt` will change, for the user to confirm. Raises the same errors as `adopt`."""
    lines = []
    for name, path in old.agents.items():
        workspace = store.registry.at(path)
        agents.check_name(store.registry, workspace, name)
        require_recording(workspace)
        lines += [agents.describe_init(store, workspace, name), ""]
    if len(old.agents) > 1:
        lines.append(agents.describe_team(list(old.agents)))
    summary = _(
        "Taken over: {scores} confidences, {archived} archived notes, {issues} issues. The old files do not change."
    )
    lines.append(summary.format(scores=len(old.scores), archived=len(old.archived), issues=len(old.issues)))
    if old.changed_settings:
        changes = ", ".join(f"{OLD_CONFIG_KEYS[name]} = {value}" for name, value in old.changed_settings.items())
        lines.append(_("Settings change for every tree: {changes}.").format(changes=changes))
    return "\n".join(lines)


def adopt(store: Store, old: OldSetup) -> list[Workspace]:
    """Take over the setup's settings, agents, scores, archive and issues. Returns the agents' workspaces."""
    with store.writing():
        with store.settings_file.edit() as settings:
            settings.tree = old.settings
        team = [agents.init(store, store.registry.at(path), name) for name, path in old.agents.items()]
        for first, second in combinations(team, 2):
            agents.link_both_ways(store, first, second)
        for workspace in team:
            editing.change(store, workspace, lambda scan: _adopt_scores(scan, old))
        _adopt_issues(store, team, old)
    return [store.placement.ensure_registered(workspace) for workspace in team]


def _adopt_scores(scan: Scan, old: OldSetup) -> None:
    """Log an "adopt" event for each note of one workspace that the old setup knows and that has none yet."""
    finder = _NoteFinder(scan)
    events_by_id: dict[str, NoteEvent] = {}
    # The database comes last and so overrides the archive, because the old scan puts an archived memory back into it.
    for memories, is_archived in ((old.archived, True), (old.scores, False)):
        for memory in memories:
            if _workspace_path_of(memory, old) != scan.workspace.path:
                continue
            ids = finder.ids_of(memory)
            if is_archived and not ids:
                ids = [_archive_preview(scan, memory)]
            for id in ids:
                time = scan.next_event_time(id) + 1
                events_by_id[id] = NoteEvent(id, time, "adopt", value=memory.confidence, archived=is_archived)
    new_events = [event for id, event in events_by_id.items() if not _is_adopted(scan, id)]
    events.append(scan.store, scan.workspace, new_events)


def _is_adopted(scan: Scan, id: str) -> bool:
    return any(event.event == "adopt" for event in scan.histories.get(id, ()))


class _NoteFinder:
    """Finds the notes of a workspace that an old memory stands for."""

    def __init__(self, scan: Scan) -> None:
        self._ids_by_key: dict[_OldKey, list[str]] = defaultdict(list)
        self._ids_by_name: dict[str, list[str]] = defaultdict(list)
        for note in scan.notes.values():
            if key := _old_key(scan, note):
                self._ids_by_key[key].append(note.id)
                self._ids_by_name[key.name].append(note.id)

    def ids_of(self, memory: OldMemory) -> list[str]:
        """Match by name and content hash, or by name alone if the content has changed."""
        # An old id has the form "agent:name".
        name = memory.id.partition(":")[2]
        ids = self._ids_by_key.get(_OldKey(name, memory.content_hash)) or self._ids_by_name.get(name, [])
        if name.startswith(f"{places.NOTES_FOLDER}/"):  # a file in memory/ was one memory, whatever its sections
            return ids
        return ids[-1:]  # among equal titles in MEMORY.md, the old database kept the last


def _old_key(scan: Scan, note: ScannedNote) -> _OldKey | None:
    """Return the key that the old database would have for a note, or None if it would not know the note."""
    if places.is_in_subfolder(note.file):
        return None
    if note.file != places.MAIN_FILE:
        return _OldKey(name=f"{places.NOTES_FOLDER}/{PurePosixPath(note.file).stem}", content_hash="")
    if note.archived:
        text = note.archived.text
    else:
        text = sections.join(scan.files[note.file][note.position : note.position + MAX_PIECES_PER_MEMORY])
    text = sections.with_lf_endings(text)
    heading = _OLD_HEADING.match(text)
    if not heading:
        return None
    next_heading = _OLD_HEADING.search(text, heading.end())
    end = next_heading.start() if next_heading else len(text)
    content = text[heading.end() : end].strip()
    content_hash = hashlib.md5(content.encode(), usedforsecurity=False).hexdigest()
    name = heading["title"].strip().replace(" ", "_")
    return _OldKey(name=name[:OLD_NAME_CHARS], content_hash=content_hash[:OLD_HASH_CHARS])


def _workspace_path_of(memory: OldMemory, old: OldSetup) -> str | None:
    """Return the path of the workspace that a memory belongs to, or None if no single one fits."""
    file = PureWindowsPath(memory.file)  # a Windows path splits at both kinds of slash
    folder = file.parent if file.name == places.MAIN_FILE else file.parent.parent
    paths = {PureWindowsPath(path): path for path in old.agents.values()}
    if folder in paths:
        return paths[folder]

    # The setup may have been moved since, so the folder's name is tried next.
    matches = [path for candidate, path in paths.items() if candidate.name == folder.name]
    if len(matches) != 1 and not memory.file:
        agent_name = memory.id.partition(":")[0]
        matches = [path for candidate, path in paths.items() if _old_agent_name(candidate.name) == agent_name]
    return matches[0] if len(matches) == 1 else None


def _old_agent_name(folder_name: str) -> str:
    """Return the agent name that the old scripts derived from a workspace's folder."""
    if folder_name.startswith("workspace-"):
        return folder_name.removeprefix("workspace-")
    return "main"


def _archive_preview(scan: Scan, memory: OldMemory) -> str:
    """Put the preview of an archived memory whose text is gone into our archive. Returns the note's id."""
    priority = memory.priority or ""
    if priority not in PRIORITIES:
        priority = ""
    title = memory.title or memory.id
    heading = composing.heading(priority, title[: composing.MAX_TITLE_CHARS])
    text = composing.compose(heading, comment="", body=composing.clean_body(memory.content_preview))
    id = identity.derived_id(f"{memory.id}/{memory.content_hash}")
    if id not in scan.known and scan.folder.read(archive.file_name(id)) is None:
        day = memory.archived_at[: len("YYYY-MM-DD")]
        archived = archive.ArchivedNote(id=id, file=places.MAIN_FILE, after="", archived=day, text=text)
        archived.summarize(sections.read(text))
        scan.folder.write(archived.archive_file, archive.encode(archived), expected=None)
    return id


def _adopt_issues(store: Store, team: list[Workspace], old: OldSetup) -> None:
    """Save each issue that is not adopted yet. It keeps its number unless that is taken or below 1."""
    adopted: set[str] = set()
    for workspace in team:
        adopted.update(issue.adopted for issue in issues.load(store, workspace, problems=[]))
    taken_numbers = issues.used_numbers(team)
    for issue in old.issues:
        if issue.adopted in adopted:
            continue
        if issue.id in taken_numbers or issue.id < 1:
            old_numbers = {other.id for other in old.issues}
            issue.id = max(0, *taken_numbers, *old_numbers) + 1
        taken_numbers.add(issue.id)
        owner = next((workspace for workspace in team if workspace.agent == issue.assignee), team[0])
        issues.save(store, owner, issue)
