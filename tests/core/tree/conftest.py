from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from app.core.clock import Clock
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.search import search
from app.core.search_options import SearchOptions
from app.core.system.folders import Folders
from app.core.tree import agents
from app.core.tree.cleanup import cleanup
from app.core.tree.notes import list_notes
from tests.support import remove_folder

ZONE = ZoneInfo("America/New_York")  # it changes to summer time within the tests' days


class Grove:
    """One workspace with a tree, on a clock that the test moves."""

    def __init__(self, home, folder):
        self.seconds = datetime(2027, 1, 2, 12, 0, tzinfo=ZONE).timestamp()
        self.memory = Memory(Folders.inside(home), Clock(lambda: self.seconds, ZONE))
        self.store = self.memory.store
        self.scope = Scope(str(folder))
        self.folder = folder
        self.file = folder / "MEMORY.md"
        folder.mkdir(parents=True, exist_ok=True)
        agents.init(self.store, self.workspace)

    @property
    def workspace(self):
        return self.store.placement.find_workspace(self.folder)

    def wait(self, days):
        self.seconds += days * 86_400

    def write(self, text, name="MEMORY.md"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return self.notes()

    def text(self):
        return self.file.read_bytes().decode()

    def scan(self):
        self.memory.catch_up()
        return list_notes(self.store, [self.workspace])

    def notes(self):
        return self.scan().notes

    def note(self, id):
        return next(note for note in self.notes() if id in (note.id, note.title))

    def search(self, query, **options):
        return search(self.memory, self.scope, query, SearchOptions(**options)).hits

    def cleanup(self, **options):
        return cleanup(self.store, self.workspace, **options).archived

    def do(self, action, id):
        return action(self.store, self.store.registry.searchable(self.workspace), id)

    def empty_cache(self):
        self.memory.close()
        remove_folder(self.memory.folders.cache)


@pytest.fixture
def plant(home):
    groves = []

    def plant(name="garden", machine="machine"):
        groves.append(Grove(home / machine, home / name))
        return groves[-1]

    yield plant
    for grove in groves:
        grove.memory.close()


@pytest.fixture
def grove(plant):
    return plant()
