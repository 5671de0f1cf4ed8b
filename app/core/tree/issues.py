"""Issues, each a JSON file in `memory/issues/`.

They are shared within a team: a workspace and the agents linked with it both ways. Closing an issue can save what was
learned from it, its "learnings", as a note.
"""

from collections.abc import Sequence

from app.core.errors import Problem, UserError, describe
from app.core.i18n import _
from app.core.results.tree import IssueInfo, Issues, IssueStatus
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.system.versioned import Versioned, decode_versioned, readable_json
from app.core.tree import places
from app.core.tree.agents import team_of

MAX_TITLE_CHARS = 200


class Issue(Versioned):
    """The content of an issue's file."""

    id: int
    title: str
    status: IssueStatus = "open"
    body: str = ""
    priority: str = ""
    labels: list[str] = []
    assignee: str = ""
    created: str = ""
    closed: str = ""
    resolution: str = ""
    # The id of the note that holds the issue's learnings.
    note: str = ""
    # For an issue imported from Memory-Like-A-Tree, its number and creation time there. They prevent a second import.
    adopted: str = ""


def list_issues(store: Store, workspace: Workspace) -> Issues:
    """Return the issues of the workspace's team, ordered by number."""
    places.require_tree(workspace)
    problems: list[Problem] = []
    issues = []
    for owner in team_of(store.registry, workspace):
        issues += [_to_info(issue, owner) for issue in load(store, owner, problems)]
    issues.sort(key=lambda issue: issue.id)
    return Issues(issues, problems)


def load(store: Store, workspace: Workspace, problems: list[Problem]) -> list[Issue]:
    """Read the workspace's own issues. Each file that cannot be read is added to `problems`."""
    folder = places.WorkspaceFolder(store, workspace)
    issues = []
    for name in _issue_files(workspace):
        path = folder.root / name
        try:
            text = folder.read(name) or ""
            issue = decode_versioned(text.removeprefix("\N{BYTE ORDER MARK}"), Issue, path)
        except (OSError, UserError, ValueError) as error:
            problems.append(Problem(str(path), describe(error), _("Correct the file, or delete it.")))
            continue
        if name == _file_name(issue.id):
            issues.append(issue)
    return issues


def create(store: Store, workspace: Workspace, title: str, body: str = "") -> IssueInfo:
    """Create an issue with the next number of the workspace's team."""
    places.require_tree(workspace)
    require_recording(workspace)
    title = " ".join(title.split())
    if not title or len(title) > MAX_TITLE_CHARS:
        raise UserError(_("An issue needs a title of at most {limit} characters.").format(limit=MAX_TITLE_CHARS))
    with store.writing():
        taken = used_numbers(team_of(store.registry, workspace))
        issue = Issue(id=max(taken, default=0) + 1, title=title, body=body, created=_timestamp(store))
        save(store, workspace, issue)
    return _to_info(issue, workspace)


def close(store: Store, workspace: Workspace, id: int, learnings: str | None) -> IssueInfo:
    """Close an issue of the team. The `learnings` become a note of `workspace`, unless they are None."""
    from app.core.tree.sediment import sediment  # slow to import, and listing issues does not need it

    places.require_tree(workspace)
    require_recording(workspace)
    if learnings is not None and not learnings.strip():
        raise UserError(_("The learnings are empty. Say what was learned, or skip them."))
    with store.writing():
        owner, issue = _find_in_team(store, workspace, id)
        if issue.status == "closed":
            raise UserError(_("Issue {id} is closed already. Sediment any further learnings.").format(id=id))
        old_text = places.WorkspaceFolder(store, owner).read(_file_name(id))
        # The note is written before the issue is closed, so that the learnings cannot be lost.
        if learnings:
            note = sediment(store, workspace, learnings, type="lesson", title=issue.title[:MAX_TITLE_CHARS])
            issue.note = note.id
        issue.status = "closed"
        issue.closed = _timestamp(store)
        save(store, owner, issue, expected=old_text)
    return _to_info(issue, owner)


def used_numbers(workspaces: Sequence[Workspace]) -> set[int]:
    """Return the issue numbers in use. They are read from the file names, so a damaged issue keeps its number."""
    numbers = set()
    for workspace in workspaces:
        for name in _issue_files(workspace):
            stem = places.base_name(name, ".json")
            if stem.isdecimal():
                numbers.add(int(stem))
    return numbers


def save(store: Store, workspace: Workspace, issue: Issue, expected: str | None = None) -> None:
    """Write the issue's file, which must still hold the text `expected`, or must not exist if that is None."""
    from app.core.tree.indexing import announce_change  # slow to import, and listing issues does not need it

    with store.writing() as transaction:
        folder = places.WorkspaceFolder(store, workspace)
        folder.write(_file_name(issue.id), readable_json(issue).decode(), expected=expected)
        announce_change(transaction, workspace)


def _find_in_team(store: Store, workspace: Workspace, id: int) -> tuple[Workspace, Issue]:
    """Return the workspace that has the issue with this number, and the issue."""
    for owner in team_of(store.registry, workspace):
        for issue in load(store, owner, problems=[]):
            if issue.id == id:
                return owner, issue
    raise UserError(_("There is no issue {id}. List the issues to see their numbers.").format(id=id))


def _issue_files(workspace: Workspace) -> list[str]:
    return places.list_files(workspace.path, places.ISSUES_FOLDER, ".json")


def _file_name(id: int) -> str:
    return f"{places.ISSUES_FOLDER}/{id:03}.json"


def _timestamp(store: Store) -> str:
    return store.clock.local(store.clock.now()).isoformat(timespec="seconds")


def _to_info(issue: Issue, owner: Workspace) -> IssueInfo:
    return IssueInfo(
        id=issue.id,
        title=issue.title,
        status=issue.status,
        brain=owner.path,
        body=issue.body,
        priority=issue.priority,
        labels=issue.labels,
        assignee=issue.assignee,
        resolution=issue.resolution,
        note=issue.note,
    )
