"""What memory should hold after any history, by the rules in docs/privacy.md. It knows no path, file or clock.

Each remark and each pin is one made-up word. A project is an object, so it stays the same under any name.
"""

from dataclasses import dataclass, field

# Where in a project a session can start.
TOP = "top"
SUBFOLDER = "subfolder"
WORKTREE = "worktree"


@dataclass(eq=False)
class Workspace:
    # The words that it holds.
    words: set[str] = field(default_factory=set)
    # Whether anything was ever recorded or set for it.
    is_known: bool = False
    is_skipped: bool = False
    is_muted: bool = False


@dataclass(eq=False)
class Project:
    name: str
    # Clones and copies of a repository share it. None for a plain folder.
    history: str | None
    # The name of its worktree, if it has one.
    worktree: str | None = None
    # Whether it was deleted on an earlier machine, so that only a backup tells what it was.
    is_only_in_backup: bool = False
    top: Workspace = field(default_factory=Workspace)
    subfolder: Workspace = field(default_factory=Workspace)


@dataclass(eq=False)
class Session:
    id: str
    host: str
    project: Project
    place: str
    # The names that its project and worktree had when it started.
    project_name: str
    worktree: str | None
    # None until the program has run.
    workspace: Workspace | None = None
    remarks: list["Remark"] = field(default_factory=list)
    # The remarks that are neither stored nor passed over yet.
    waiting: list["Remark"] = field(default_factory=list)
    has_log: bool = True

    def words(self):
        return {remark.word for remark in self.remarks}


@dataclass(eq=False)
class Remark:
    word: str
    is_muted: bool


class Model:
    def __init__(self):
        self.workspaces = []
        self.sessions = []
        # These two are by name: the projects that exist, and the deleted ones whose names nothing has taken since.
        self.projects = {}
        self.deleted = {}
        # The workspace of each worktree, by the worktree's name.
        self.worktrees = {}
        # An exclusion is about a place, so it stays when its project leaves.
        self.excluded_names = set()
        self.forgotten = set()

    def create(self, name, history):
        """A new folder starts empty, unless it is a deleted project that is put back in its old place."""
        earlier = self.deleted.pop(name, None)
        if earlier and earlier.history == history:
            project = earlier
            project.is_only_in_backup = False
        else:
            project = Project(name, history)
            self.workspaces += [project.top, project.subfolder]
            if earlier:
                self._take_place_of(earlier, project)
        self.projects[name] = project
        return project

    def _take_place_of(self, earlier, project):
        """The person may have meant the place, so its mute and its skip stay."""
        self._displace(earlier)
        project.top.is_skipped = earlier.top.is_skipped
        if earlier.top.is_muted:
            project.top.is_muted = True
            project.top.is_known = True

    def _displace(self, deleted):
        """A deleted project whose name is taken stays excluded, under a name that no folder has."""
        was_excluded = deleted.name in self.excluded_names
        deleted.name = f"replaced {id(deleted)}"
        if was_excluded:
            self.excluded_names.add(deleted.name)

    def rename(self, names):
        """Give several projects new names at once. `names` has the new name for each old one."""
        moved = {new_name: self.projects.pop(name) for name, new_name in names.items()}
        excluded = {new_name for name, new_name in names.items() if name in self.excluded_names}
        for new_name, project in moved.items():
            if earlier := self.deleted.pop(new_name, None):
                self._displace(earlier)
            project.name = new_name
        self.projects |= moved
        self.excluded_names |= excluded

    def is_followed(self, project):
        """Whether the product has had a reason to remember the project's folder."""
        return project.top.is_known or self._is_kept_out(project)

    def _is_kept_out(self, project):
        return project.top.is_skipped or project.name in self.excluded_names

    def delete(self, project):
        project.worktree = None
        self.deleted[project.name] = self.projects.pop(project.name)

    def add_worktree(self, project, name):
        project.worktree = name
        self.worktrees[name] = Workspace()
        self.workspaces.append(self.worktrees[name])

    def say(self, session, word):
        remark = Remark(word, is_muted=self._workspace_for(session).is_muted)
        session.remarks.append(remark)
        session.waiting.append(remark)

    def run(self):
        """The program runs: it gives each session its workspace, and stores what may be stored."""
        for session in self._route():
            self._deal_with_waiting(session)

    def _route(self):
        sessions = [session for session in self.sessions if session.has_log]
        for session in sessions:
            session.workspace = self._workspace_for(session)
        for session in sessions:
            if not self._is_left_out(session):
                session.workspace.is_known = True
        return sessions

    def _workspace_for(self, session):
        """DSH takes a folder as it is, and Claude Code its repository. A mute or skip takes what is not known."""
        project = session.project
        own = session.workspace or self._workspace_of_folder(session)
        if own.is_known:
            return own
        joins_repository = session.host == "claude" and project.history
        is_removed = session.place == WORKTREE and session.worktree != project.worktree
        is_kept_out = session.place == WORKTREE and self._is_kept_out(project)
        return project.top if joins_repository or is_removed or is_kept_out or project.top.is_muted else own

    def _workspace_of_folder(self, session):
        if session.place == WORKTREE:
            return self.worktrees[session.worktree]
        return session.project.top if session.place == TOP else session.project.subfolder

    def _is_left_out(self, session):
        project = session.project
        workspace = session.workspace
        if workspace not in (project.top, project.subfolder):
            return False  # A worktree that is a workspace of its own lies outside the project.
        if project.name in self.excluded_names:
            return True
        if session.place != WORKTREE and session.project_name in self.excluded_names:
            return True
        return project.top.is_skipped and (workspace is project.top or not workspace.is_known)

    def _deal_with_waiting(self, session):
        workspace = session.workspace
        if workspace.is_muted or self._is_left_out(session):
            return
        workspace.words |= {remark.word for remark in session.waiting} - self.forgotten
        session.waiting = []

    def mute(self, project):
        """The mute comes first, so it takes the sessions that are new in its subfolder and worktree.

        What was said before it is still stored.
        """
        workspace = project.top
        if not workspace.is_known:
            self._route()
        workspace.is_known = True
        workspace.is_muted = True
        self._route()
        workspace.is_muted = False
        for session in self.sessions_of(workspace):
            if session.has_log:
                self._deal_with_waiting(session)
        workspace.is_muted = True

    def unmute(self, workspace):
        """What was said meanwhile is passed over for good."""
        for session in self.sessions_of(workspace):
            session.waiting = [remark for remark in session.waiting if not remark.is_muted]
        workspace.is_muted = False

    def sessions_of(self, workspace):
        return [session for session in self.sessions if session.workspace is workspace]

    def forget(self, words, workspaces):
        """Erase the words from these workspaces. No other workspace takes them in from now on."""
        self.forgotten |= words
        for workspace in workspaces:
            workspace.words -= words

    def forget_sessions(self, sessions, workspaces):
        for session in sessions:
            self.forget(session.words(), workspaces)

    def forget_everything(self, workspace, held_session_ids):
        """This takes the workspace's own sessions, and those of which it holds an imported part."""
        held = [session for session in self.sessions if session.id in held_session_ids]
        self.forget_sessions(self.sessions_of(workspace) + held, [workspace])
        self.forget(set(workspace.words), [workspace])

    def take_in(self, words, workspace):
        workspace.is_known = True
        workspace.words |= words - self.forgotten

    def change_machine(self, old_machine, *, with_logs):
        """Only the backup and the projects' folders come along, and perhaps the hosts' logs."""
        for project in self.projects.values():
            project.worktree = None
        for project in self.deleted.values():
            project.is_only_in_backup = True
        # The logs name folders on the old machine. Those stay excluded as they were, and no others are.
        self.excluded_names |= {f"{name} on {old_machine}" for name in self.excluded_names}
        for session in self.sessions:
            session.project_name += f" on {old_machine}"
            session.has_log &= with_logs

    def stored_words(self):
        return {word for workspace in self.workspaces for word in workspace.words}
