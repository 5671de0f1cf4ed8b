"""The steps of a random history that change folders, the clock or our own files, while the program is not running."""

from collections import defaultdict
from contextlib import contextmanager

from app.core.system.folders import Folders
from tests.promises import folders
from tests.promises.model import TOP
from tests.promises.person import MINUTE
from tests.support import git, remove_folder

NAMES = ["app", "shop", "diary", "项目"]
CLOCK_CHANGES_IN_MINUTES = [-600, -20, -10, -6, -3, 6, 600]


class ProjectChanges:
    def __init__(self, world):
        self.world = world
        self.model = world.model
        # The histories that each name has held.
        self._histories = defaultdict(set)

    def actions(self):
        return [
            self.create,
            self.copy,
            self.rename,
            self.swap,
            self.delete,
            self.clone_again,
            self.add_or_remove_worktree,
            self.lose_cache,
            self.lose_config,
            self.change_clock,
        ]

    def create(self):
        world = self.world
        kind = world.pick(["plain", "repository", "repository", "with a remote"])
        history = None if kind == "plain" else world.new_name("history")
        if name := world.pick(self._names_for_new(history)):
            world.happen(f"create {name}: {kind}")
            folders.make_project(world.path(name), kind)
            self._note_change(self.model.create(name, history))

    def copy(self):
        """The copy is used at once. One that is first seen after its original is deleted looks like a move."""
        world = self.world
        original = world.pick_project()
        name = original and world.pick(self._names_for_new(original.history))
        if name:
            world.happen(f"copy {original.name} to {name}")
            folders.copy(world.path(original.name), world.path(name))
            project = self.model.create(name, original.history)
            self._note_change(project)
            self._note_change(original)
            world.start_session(project, TOP)

    def rename(self):
        world = self.world
        project = world.pick_project(self.model.is_followed)
        name = project and world.pick(self._free_names())
        if name:
            with self._renaming({project.name: name}):
                folders.rename(world.path(project.name), world.path(name))

    def swap(self):
        world = self.world
        known = list(filter(self.model.is_followed, self.model.projects.values()))
        if len(known) >= 2:
            one, other = world.random.sample(known, 2)
            with self._renaming({one.name: other.name, other.name: one.name}):
                folders.swap(world.path(one.name), world.path(other.name))

    @contextmanager
    def _renaming(self, new_names):
        world = self.world
        self._let_program_see(*(self.model.projects[name] for name in new_names))
        world.happen(f"rename {new_names}")
        yield
        self.model.rename(new_names)
        for name in new_names.values():
            project = self.model.projects[name]
            self._note_change(project)
            if project.worktree:
                git(world.path(name), "worktree", "repair")

    def delete(self):
        """Its history is kept elsewhere, to be cloned again."""
        world = self.world
        if project := world.pick_project(self.model.is_followed):
            self._let_program_see(project)
            world.happen(f"delete {project.name}")
            if project.worktree:
                folders.remove_worktree(world.path(project.name), world.worktree_path(project))
            if project.history and not (world.folder / project.history).exists():
                folders.copy(world.path(project.name), world.folder / project.history)
            folders.delete(world.path(project.name))
            self.model.delete(project)

    def clone_again(self):
        world = self.world
        if project := world.pick(project for project in self.model.deleted.values() if project.history):
            world.happen(f"clone {project.name} again")
            folders.clone(world.folder / project.history, world.path(project.name))
            self._note_change(self.model.create(project.name, project.history))

    def add_or_remove_worktree(self):
        world = self.world
        project = world.pick_project(lambda project: project.history)
        if project and project.worktree:
            self._let_program_see(project)
            world.happen(f"remove the worktree of {project.name}")
            folders.remove_worktree(world.path(project.name), world.worktree_path(project))
            project.worktree = None
        elif project:
            self.model.add_worktree(project, world.new_name("tree"))
            world.happen(f"add a worktree to {project.name}")
            folders.add_worktree(world.path(project.name), world.worktree_path(project))
            self._note_change(project)

    def lose_cache(self):
        self.world.happen("lose the cache")
        if Folders.of_user().cache.exists():
            remove_folder(Folders.of_user().cache)

    def lose_config(self):
        self.world.happen("lose the config folder")
        if Folders.of_user().config.exists():
            remove_folder(Folders.of_user().config)
        self.world.is_recording = False

    def change_clock(self):
        minutes = self.world.pick(CLOCK_CHANGES_IN_MINUTES)
        self.world.happen(f"change the clock by {minutes} minutes")
        self.world.now += minutes * MINUTE

    def _free_names(self):
        return [name for name in NAMES if name not in self.model.projects]

    def _names_for_new(self, history):
        return [name for name in self._free_names() if not self._is_ambiguous(name, history)]

    def _is_ambiguous(self, name, history):
        """Whether a new folder under this name cannot be told from an earlier project that is put back."""
        if history and history in self._histories[name]:
            return True  # A copy looks like a fresh clone.
        # On a new machine, a repository may be unpacked without its history, and a plain folder may have got one.
        earlier = self.model.deleted.get(name)
        return earlier and earlier.is_only_in_backup and bool(earlier.history) != bool(history)

    def _note_change(self, project):
        self.world.changed.add(project)
        self._histories[project.name].add(project.history)

    def _let_program_see(self, *projects):
        """Nothing tells the product what a folder was that came and went between two of its runs."""
        if self.world.changed.intersection(projects) or not all(map(self.model.is_followed, projects)):
            self.world.sync()
