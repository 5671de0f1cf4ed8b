"""The data of the Tree page, and the phrases that describe a note.

A note "fades": after `grace` days without use, its confidence falls by `rate` each day, until it is archived.
"""

from datetime import date, timedelta

from msgspec import Struct

from app.core.errors import Problem
from app.core.i18n import _, ngettext
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.tree.issues import list_issues
from app.core.operations.tree.notes import list_notes, tree_states
from app.core.results.topics import Topic, topics_of
from app.core.results.tree import IssueInfo, NoteInfo
from app.core.settings import TreeSettings
from app.models.style.theme import Tone
from app.models.wording import day_text, join_with_dots

# A note is "due" if it will be archived within this time.
DUE_WITHIN = timedelta(days=7)
# A note that starts to fade only after so many days is described as one that does not fade.
MAX_GRACE_DAYS = 36_500


class Tree(Struct, kw_only=True):
    """A snapshot of one workspace's notes and issues."""

    # Two snapshots with equal versions show the same.
    version: object
    # The workspace, or None while all workspaces are shown.
    path: str | None
    today: date
    settings: TreeSettings
    # Whether the workspace has a tree.
    opted_in: bool = False
    writable: bool = False
    # Sorted by falling confidence, with the archived notes last.
    notes: list[NoteInfo] = []
    # The notes that are not archived, grouped by topic.
    topics: list[Topic] = []
    issues: list[IssueInfo] = []
    problems: list[Problem] = []
    # While all workspaces are shown, the paths of those that have a tree.
    paths_with_trees: list[str] = []

    def is_due(self, note: NoteInfo) -> bool:
        """Return whether the note will be archived within a week."""
        return note.archive_on is not None and note.archive_on <= self.today + DUE_WITHIN


def load_tree(memory: Memory, path: str | None, known_version: object = None) -> Tree | None:
    """Return a snapshot of the workspace at `path`, or None if nothing has changed since `known_version`."""
    tree = Tree(version=None, path=path, today=memory.clock.today(), settings=memory.settings.tree)
    scope = Scope(path)
    states = tree_states(memory, scope)
    if not path:
        tree.paths_with_trees = [state.path for state in states]
    if not path or not states:
        tree.version = (path, tree.paths_with_trees)
        return None if tree.version == known_version else tree

    (state,) = states
    issue_list = list_issues(memory, scope)
    tree.version = (path, tree.today, tree.settings, issue_list, state)
    if tree.version == known_version:
        return None

    note_list = list_notes(memory, scope)
    tree.opted_in = True
    tree.writable = state.writable
    tree.issues = issue_list.issues
    tree.problems = note_list.problems + issue_list.problems
    tree.topics = topics_of([note for note in note_list.notes if not note.archived])
    tree.notes = sorted(note_list.notes, key=lambda note: (note.archived, -note.confidence))
    return tree


def notes_text(count: int) -> str:
    return ngettext("{count:,} note", "{count:,} notes", count).format(count=count)


def confidence_tone(note: NoteInfo) -> Tone:
    """Return the tone in which to write the note's confidence."""
    # The colour of the soil stage is too faint for text.
    return "muted" if note.stage == "soil" else note.stage


def activity_text(tree: Tree, note: NoteInfo) -> str:
    """Return the most important fact about the note's state, such as "Unused for 12 days"."""
    if note.archived:
        return _("Archived")
    if note.archive_on and tree.is_due(note):
        return _due_text((note.archive_on - tree.today).days)
    last_step = note.steps[-1]
    if not last_step.rate:
        return _("Never fades")
    days = max((tree.today - last_step.day).days, 0)
    if days > last_step.grace:
        return ngettext("Unused for {count} day", "Unused for {count} days", days).format(count=days)
    return _event_text(last_step.event, days)


def facts_text(tree: Tree, note: NoteInfo) -> str:
    """Return one line with the note's priority, its last use and how fast it fades."""
    last_step = note.steps[-1]
    template = _("Added {when}") if last_step.event in ("seen", "adopt") else _("Last used {when}")
    last_use = template.format(when=day_text(last_step.day, tree.today))
    return join_with_dots(_priority_text(note.priority), last_use, _fading_text(tree, note))


def forecast_text(tree: Tree, note: NoteInfo) -> str:
    """Return when the note will be archived or, if no such day lies ahead, its `activity_text`."""
    if note.archived or not note.archive_on or note.archive_on <= tree.today:
        return activity_text(tree, note)
    return _("If unused, archived on {day}").format(day=day_text(note.archive_on, tree.today))


def _priority_text(priority: str | None) -> str:
    names = {"P0": _("P0 core"), "P1": _("P1 important"), "P2": _("P2 ordinary")}
    return names.get(priority or "", _("No priority"))


def _due_text(days_left: int) -> str:
    if days_left <= 0:
        return _("Due for the archive")
    return ngettext("Archived in {count} day", "Archived in {count} days", days_left).format(count=days_left)


def _days_ago_text(days: int) -> str:
    if days == 0:
        return _("today")
    return ngettext("{count} day ago", "{count} days ago", days).format(count=days)


def _event_text(event: str, days_ago: int) -> str:
    templates = {
        "hit": _("Found {when}"),
        "use": _("Used {when}"),
        "confirm": _("Confirmed {when}"),
        "edit": _("Edited {when}"),
        "restore": _("Restored {when}"),
    }
    return templates.get(event, _("Added {when}")).format(when=_days_ago_text(days_ago))


def _fading_text(tree: Tree, note: NoteInfo) -> str:
    """Return how fast the note fades and from when, or "" if it does not fade."""
    last_step = note.steps[-1]
    grace_days_left = last_step.grace - (tree.today - last_step.day).days
    if not last_step.rate or grace_days_left >= MAX_GRACE_DAYS:
        return ""
    if grace_days_left <= 0:
        return _("−{rate:g} a day").format(rate=last_step.rate)
    first_day = tree.today + timedelta(days=grace_days_left + 1)
    return _("−{rate:g} a day from {day}").format(rate=last_step.rate, day=day_text(first_day, tree.today))
