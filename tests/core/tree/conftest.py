"""Fixtures for the memory tree's tests: workspaces that have a tree, on a clock that the test moves."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from app.core.clock import Clock
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.placing import accept_brain
from app.core.operations.search import search
from app.core.operations.settings import set_option
from app.core.search_options import SearchOptions
from app.core.system.folders import Folders
from app.core.tree import agents, events
from app.core.tree.cleanup import cleanup
from app.core.tree.notes import list_notes
from app.core.tree.sediment import sediment
from tests.support import remove_folder

# This zone changes to summer time within the days that the tests cover.
ZONE = ZoneInfo("America/New_York")
START = datetime(2027, 1, 2, 12, 0, tzinfo=ZONE)
DAY_SECONDS = 86_400


class Tree:
    """A workspace that has opted into the memory tree."""

    def __init__(self, home, folder, brain_in_project):
        self._seconds = START.timestamp()
        self.memory = Memory(Folders.inside(home), Clock(lambda: self._seconds, ZONE))
        self.store = self.memory.store
        self.scope = Scope(str(folder))
        self.folder = folder
        self.file = folder / "MEMORY.md"
        folder.mkdir(parents=True, exist_ok=True)
        if brain_in_project:
            set_option(self.memory, self.scope, "brains-in-data-folder", False)
            accept_brain(self.memory, self.scope)
        agents.init(self.store, self.workspace)

    @property
    def workspace(self):
        return self.store.placement.find_workspace(self.folder)

    def wait(self, days):
        self._seconds += days * DAY_SECONDS

    def write(self, text, name="MEMORY.md"):
        """Write a note file as an editor would, and return all notes."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return self.notes()

    def text(self, name="MEMORY.md"):
        return (self.folder / name).read_bytes().decode()

    def listing(self):
        self.memory.catch_up()
        return list_notes(self.store, [self.workspace])

    def notes(self):
        return self.listing().notes

    def problems(self):
        return self.listing().problems

    def note(self, id_or_title):
        return next(note for note in self.notes() if id_or_title in (note.id, note.title))

    def search(self, query, **options):
        return search(self.memory, self.scope, query, SearchOptions(**options)).hits

    def sediment(self, content, **options):
        return sediment(self.store, self.workspace, content, **options)

    def cleanup(self, **options):
        """Archive the faded notes, and return their ids."""
        return cleanup(self.store, self.workspace, **options).archived

    def record(self, action, id):
        """Call `usage.use`, `usage.confirm` or `usage.restore` for a note, and return the note afterwards."""
        return action(self.store, self.store.registry.searchable(self.workspace), id)

    def event_logs(self):
        brain_folder = self.store.placement.brain(self.workspace).folder.path
        return list(brain_folder.glob(f"{events.LOG_FOLDER}/*"))

    def empty_cache(self):
        self.memory.close()
        remove_folder(self.memory.folders.cache)


@pytest.fixture
def make_tree(home):
    """Return a function that makes a tree. Trees on different machines have their own settings, data and cache."""
    trees = []

    def make(name="project", machine="machine", brain_in_project=False):
        tree = Tree(home=home / machine, folder=home / name, brain_in_project=brain_in_project)
        trees.append(tree)
        return tree

    yield make
    for tree in trees:
        tree.memory.close()


@pytest.fixture
def tree(make_tree):
    return make_tree()
