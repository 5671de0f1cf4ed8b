"""Issues, a JSON file each in `memory/issues/`. A team shares them, and closing one leaves a note."""

from collections.abc import Sequence

from app.core.errors import Problem, UserError, describe
from app.core.i18n import _
from app.core.results.tree import IssueInfo, Issues, IssueStatus
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.system.json_file import Versioned, decode_versioned, readable_json
from app.core.tree import places
from app.core.tree.agents import team_of

TITLE_CHARS = 200


class Issue(Versioned):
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
    note: str = ""
    """The note that its learnings became."""
    adopted: str = ""
    """Its number and time of creation in the old setup, so that it is adopted once."""


def list_issues(store: Store, workspace: Workspace) -> Issues:
    """The team's, by number."""
    places.require_tree(workspace)
    problems: list[Problem] = []
    found = [
        _info(issue, owner) for owner in team_of(store.registry, workspace) for issue in load(store, owner, problems)
    ]
    return Issues(sorted(found, key=lambda issue: issue.id), problems)


def load(store: Store, workspace: Workspace, problems: list[Problem]) -> list[Issue]:
    folder = places.UsersFolder(store, workspace)
    found = []
    for name in places.names_in(workspace.path, places.ISSUES, ".json"):
        try:
            issue = decode_versioned((folder.read(name) or "").removeprefix("\ufeff"), Issue, folder.root / name)
            if name == _file(issue.id):
                found.append(issue)
        except (OSError, UserError, ValueError) as error:
            problems.append(Problem(str(folder.root / name), describe(error), _("Correct the file, or delete it.")))
    return found


def create(store: Store, workspace: Workspace, title: str, body: str = "") -> IssueInfo:
    places.require_tree(workspace)
    require_recording(workspace)
    title = " ".join(title.split())
    if not 0 < len(title) <= TITLE_CHARS:
        raise UserError(_("An issue needs a title of at most {limit} characters.").format(limit=TITLE_CHARS))
    with store.writing():
        number = max(numbers_in(team_of(store.registry, workspace)), default=0) + 1
        issue = Issue(id=number, title=title, body=body, created=_now(store))
        save(store, workspace, issue)
    return _info(issue, workspace)


def close(store: Store, workspace: Workspace, id: int, learnings: str | None) -> IssueInfo:
    """The `learnings` become a note of `workspace`, first, so that they cannot be lost. None skips them."""
    from app.core.tree.sediment import sediment

    places.require_tree(workspace)
    require_recording(workspace)
    if learnings is not None and not learnings.strip():
        raise UserError(_("The learnings are empty. Say what was learned, or skip them."))
    with store.writing():
        everyones = ((owner, issue) for owner in team_of(store.registry, workspace) for issue in load(store, owner, []))
        if not (found := next((pair for pair in everyones if pair[1].id == id), None)):
            raise UserError(_("There is no issue {id}. List the issues to see their numbers.").format(id=id))
        owner, issue = found
        if issue.status == "closed":
            raise UserError(_("Issue {id} is closed already. Sediment any further learnings.").format(id=id))
        was = places.UsersFolder(store, owner).read(_file(id))
        if learnings:
            issue.note = sediment(store, workspace, learnings, type="lesson", title=issue.title[:TITLE_CHARS]).id
        issue.status = "closed"
        issue.closed = _now(store)
        save(store, owner, issue, was)
    return _info(issue, owner)


def numbers_in(workspaces: Sequence[Workspace]) -> set[int]:
    """From the files' names, so that a damaged one keeps its number."""
    names = (name for workspace in workspaces for name in places.names_in(workspace.path, places.ISSUES, ".json"))
    return {int(stem) for name in names if (stem := name.rpartition("/")[2].removesuffix(".json")).isdecimal()}


def save(store: Store, workspace: Workspace, issue: Issue, was: str | None = None) -> None:
    from app.core.tree.scanning import announce

    with store.writing() as transaction:
        places.UsersFolder(store, workspace).write(_file(issue.id), readable_json(issue).decode(), was)
        announce(transaction, workspace)


def _file(id: int) -> str:
    return f"{places.ISSUES}/{id:03}.json"


def _now(store: Store) -> str:
    return store.clock.local(store.clock.now()).isoformat(timespec="seconds")


def _info(issue: Issue, owner: Workspace) -> IssueInfo:
    details = (issue.body, issue.priority, issue.labels, issue.assignee, issue.resolution, issue.note)
    return IssueInfo(issue.id, issue.title, issue.status, owner.path, *details)
