"""Takes over a Memory-Like-A-Tree setup. Its files stay as they are, and adopting it again changes nothing."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import PurePosixPath, PureWindowsPath

from app.core.i18n import _
from app.core.predecessors.tree_setup import SETTINGS, OldSetup, Row
from app.core.results.tree import PRIORITIES
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.tree import agents, archive, composing, editing, events, identity, issues, places, sections
from app.core.tree.events import NoteEvent
from app.core.tree.scanning import Scan

OLD_TITLE_CHARS = 30
MOST_JOINED = 30
_OLD_HEADING = re.compile(r"^## +\[?P[0-2]\]? *(.*)$", re.MULTILINE)


def describe_adoption(store: Store, old: OldSetup) -> str:
    """What `adopt` will change, for the person to confirm. Raises what it would."""
    lines = []
    for name, path in old.agents.items():
        workspace = store.registry.at(path)
        agents.check_name(store.registry, workspace, name)
        require_recording(workspace)
        lines += [agents.describe_init(store, workspace, name), ""]
    if len(old.agents) > 1:
        lines.append(agents.describe_team(list(old.agents)))
    lines.append(
        _(
            "Taken over: {scores} confidences, {archived} archived notes, {issues} issues. The old files do not change."
        ).format(scores=len(old.scores), archived=len(old.archived), issues=len(old.issues))
    )
    if old.changed_settings:
        changes = ", ".join(f"{SETTINGS[name]} = {value}" for name, value in old.changed_settings.items())
        lines.append(_("Settings change for every tree: {changes}.").format(changes=changes))
    return "\n".join(lines)


def adopt(store: Store, old: OldSetup) -> list[Workspace]:
    with store.writing():
        with store.settings_file.edit() as settings:
            settings.tree = old.settings
        team = [agents.init(store, store.registry.at(path), name) for name, path in old.agents.items()]
        for first, second in combinations(team, 2):
            agents.link_both_ways(store, first, second)
        for workspace in team:
            editing.change(store, workspace, lambda notes: _adopt_scores(notes, old))
        _adopt_issues(store, team, old)
    return [store.placement.registered(workspace) for workspace in team]


def _adopt_scores(notes: Scan, old: OldSetup) -> None:
    by_hash = defaultdict(list)
    by_name = defaultdict(list)
    for id, name, content_hash in _old_names(notes):
        by_hash[name, content_hash].append(id)
        by_name[name].append(id)
    news: dict[str, NoteEvent] = {}
    # The database comes last: the old scan puts an archived memory back into it.
    for row, is_archived in (*((row, True) for row in old.archived), *((row, False) for row in old.scores)):
        if _owner(row, old) == notes.workspace.path:
            name = row.id.partition(":")[2]
            ids = by_hash.get((name, row.content_hash)) or by_name.get(name, [])
            if not ids and is_archived:
                ids = [_keep_preview(notes, row)]
            # A file in memory/ was one memory, whatever its sections. In MEMORY.md the last of equal titles won.
            for id in ids if name.startswith(f"{places.FOLDER}/") else ids[-1:]:
                news[id] = NoteEvent(id, notes.time_for(id) + 1, "adopt", row.confidence, archived=is_archived)
    adopted = {id for id, history in notes.histories.items() if any(event.event == "adopt" for event in history)}
    events.append(notes.store, notes.workspace, [event for id, event in news.items() if id not in adopted])


def _old_names(notes: Scan) -> Iterator[tuple[str, str, str]]:
    """Each note's id, with the name and the hash that the old database would have for it."""
    for id, found in notes.notes.items():
        if found.file != places.MAIN_FILE:
            yield id, f"{places.FOLDER}/{PurePosixPath(found.file).stem}", ""
            continue
        pieces = () if found.entry else notes.files[found.file][found.position : found.position + MOST_JOINED]
        text = sections.plain_lines(found.entry.text if found.entry else "".join(piece.text for piece in pieces))
        if heading := _OLD_HEADING.match(text):
            following = _OLD_HEADING.search(text, heading.end())  # other headings did not end a section
            content = text[heading.end() : following.start() if following else None].strip()
            yield id, heading[1].strip().replace(" ", "_")[:OLD_TITLE_CHARS], _md5(content)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:12]


def _owner(row: Row, old: OldSetup) -> str | None:
    """By its file; if the setup has moved, by its folder's name; else by the agent name that the folder gave."""
    file = PureWindowsPath(row.file)  # this flavour splits at both slashes
    folder = file.parent if file.name == places.MAIN_FILE else file.parent.parent
    paths = {PureWindowsPath(path): path for path in old.agents.values()}
    for matches in (
        [path for known, path in paths.items() if known == folder],
        [path for known, path in paths.items() if known.name == folder.name],
        [path for known, path in paths.items() if not row.file and _old_agent(known.name) == row.id.partition(":")[0]],
    ):
        if len(matches) == 1:
            return matches[0]
    return None


def _old_agent(folder_name: str) -> str:
    return folder_name.removeprefix("workspace-") if folder_name.startswith("workspace-") else "main"


def _keep_preview(notes: Scan, row: Row) -> str:
    """An archived memory that has left its file goes to our archive, with what the old one kept of it."""
    priority = row.priority if row.priority in PRIORITIES else ""
    heading = composing.heading(priority or "", (row.title or row.id)[: composing.TITLE_CHARS])
    text = composing.compose(heading, "", composing.clean_body(row.content_preview))
    id = f"note-{identity.digest(f'{row.id}/{row.content_hash}')}"
    if id not in notes.known and notes.folder.read(archive.name_of(id)) is None:
        entry = archive.ArchivedNote(id, places.MAIN_FILE, "", row.archived_at[:10], text=text)
        entry.describe(sections.read(text))
        notes.folder.write(entry.name, archive.encode(entry), None)
    return id


def _adopt_issues(store: Store, team: list[Workspace], old: OldSetup) -> None:
    adopted = {issue.adopted for workspace in team for issue in issues.load(store, workspace, [])}
    taken = issues.numbers_in(team)
    for issue in old.issues:
        if issue.adopted not in adopted:
            if issue.id in taken or issue.id < 1:
                issue.id = max([0, *taken, *(other.id for other in old.issues)]) + 1
            taken.add(issue.id)
            issues.save(store, next((w for w in team if w.agent == issue.assignee), team[0]), issue)
