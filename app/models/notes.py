"""What the Tree page shows, and how it words a note."""

from datetime import date, timedelta

from msgspec import Struct

from app.core.errors import Problem
from app.core.i18n import _, ngettext
from app.core.memory import Memory
from app.core.settings import TreeSettings
from app.core.tree import stamps
from app.core.tree.issues import IssueInfo, list_issues
from app.core.tree.notes import NoteInfo, list_notes
from app.core.tree.topics import Topic, topics_of
from app.models.style.theme import Tone
from app.models.wording import day_text, dotted

WEEK = timedelta(days=7)
LONGEST_WAIT = 36_500


class Tree(Struct, kw_only=True):
    version: object
    path: str | None
    today: date
    settings: TreeSettings
    opted_in: bool = False
    writable: bool = False
    notes: list[NoteInfo] = []
    """Strongest first, and the archived last."""
    boughs: list[Topic] = []
    issues: list[IssueInfo] = []
    problems: list[Problem] = []
    others: list[str] = []
    """While all workspaces are shown, the paths of those that have a tree."""

    def is_due(self, note: NoteInfo) -> bool:
        """Whether it will be archived within a week."""
        return note.archive_on is not None and note.archive_on <= self.today + WEEK


def load_tree(memory: Memory, path: str | None, known_version: object = None) -> Tree | None:
    """None if nothing has changed since `known_version`."""
    tree = Tree(version=None, path=path, today=memory.clock.today(), settings=memory.settings.tree)
    workspace = memory.registry.at(path) if path else None
    if not workspace or not workspace.tree:
        tree.others = [] if workspace else [other.path for other in memory.registry.all() if other.tree]
        tree.version = path, tree.others
        return None if tree.version == known_version else tree
    issues = list_issues(memory, workspace)
    tree.version = path, tree.today, tree.settings, issues, stamps.version(memory, workspace)
    if tree.version == known_version:
        return None
    listed = list_notes(memory, [workspace])
    tree.opted_in = True
    tree.writable = workspace.records
    tree.issues = issues.issues
    tree.problems = listed.problems + issues.problems
    tree.boughs = topics_of([note for note in listed.notes if not note.archived])
    tree.notes = sorted(listed.notes, key=lambda note: (note.archived, -note.confidence))
    return tree


def notes_text(count: int) -> str:
    return ngettext("{count:,} note", "{count:,} notes", count).format(count=count)


def value_tone(note: NoteInfo) -> Tone:
    """Soil is too faint for text."""
    return "muted" if note.stage == "soil" else note.stage


def priority_text(priority: str | None) -> str:
    return {"P0": _("P0 core"), "P1": _("P1 important"), "P2": _("P2 ordinary")}.get(priority or "", _("No priority"))


def activity_text(tree: Tree, note: NoteInfo) -> str:
    """The one thing most worth knowing about how a note is doing."""
    last = note.steps[-1]
    days = max((tree.today - last.day).days, 0)
    if note.archived:
        return _("Archived")
    if note.archive_on and tree.is_due(note):
        left = (note.archive_on - tree.today).days
        due = ngettext("Archived in {count} day", "Archived in {count} days", left).format(count=left)
        return due if left > 0 else _("Due for the archive")
    if not last.rate:
        return _("Never fades")
    if days > last.grace:
        return ngettext("Unused for {count} day", "Unused for {count} days", days).format(count=days)
    when = ngettext("{count} day ago", "{count} days ago", days).format(count=days) if days else _("today")
    sentences = {
        "hit": _("Found {when}"),
        "use": _("Used {when}"),
        "confirm": _("Confirmed {when}"),
        "edit": _("Edited {when}"),
        "restore": _("Restored {when}"),
    }
    return sentences.get(last.event, _("Added {when}")).format(when=when)


def facts_text(tree: Tree, note: NoteInfo) -> str:
    last = note.steps[-1]
    since = _("Added {when}") if last.event in ("seen", "adopt") else _("Last used {when}")
    fading = _("−{rate:g} a day").format(rate=last.rate)
    if 0 < (left := last.grace - (tree.today - last.day).days) < LONGEST_WAIT:
        first = day_text(tree.today + timedelta(days=left + 1), tree.today)
        fading = _("−{rate:g} a day from {day}").format(rate=last.rate, day=first)
    rate = fading if last.rate and left < LONGEST_WAIT else ""
    return dotted(priority_text(note.priority), since.format(when=day_text(last.day, tree.today)), rate)


def forecast_text(tree: Tree, note: NoteInfo) -> str:
    if note.archived or not note.archive_on or note.archive_on <= tree.today:
        return activity_text(tree, note)
    return _("If unused, archived on {day}").format(day=day_text(note.archive_on, tree.today))
