"""Shared by the tests of the upgrade: changes a store of format 1 as release 0.1 and its users would have."""

import json
import sqlite3
import zlib
from contextlib import closing, contextmanager

from app.core.store.cache import format_1_catalog
from app.core.store.store import Store
from app.core.system.folders import Folders
from tests.core.store.places import contents_of, project_brain_folder, safety_copies
from tests.released_stores import FIXTURE_TEXTS, FORMAT_1_IDS
from tests.support import git, remove_folder

# These are in the main workspace's brain.
MASKED_PACK_ID = "pk-ee5a27b825054f"
PIN_FILE = "pins/pin-8c5ff7d5bdfc77.json"
PACK_FILE = "packs/2026-09/pk-2c45736c899189.json.zst"


def records_in(brain):
    """The content of each record, by name. Of a masked one only the name counts: it gains its tombstone's id."""
    records = {name: data for name, data in contents_of(brain).items() if "/" in name}
    return {name: None if MASKED_PACK_ID in name else data for name, data in records.items()}


def safety_copy(name="main"):
    return safety_copies() / FORMAT_1_IDS[name]


@contextmanager
def editing(path):
    """Yield the content of a JSON file, and save it on leaving."""
    content = json.loads(path.read_bytes())
    yield content
    path.write_text(json.dumps(content))


def turn_off_safety_copies():
    with editing(Store().settings_file.path) as settings:
        settings["safetyCopy"] = False
    remove_folder(safety_copies())


def write_pin(brain, text, id="pin-00000000000001"):
    (brain / "pins").mkdir(parents=True, exist_ok=True)
    pin = {"format": 1, "id": id, "time": 1_798_000_000_000, "text": text, "tags": []}
    (brain / f"pins/{id}.json").write_text(json.dumps(pin))


def write_cache(machine, routes=None):
    """Write a catalog that knows the main brain's files. `routes` are workspaces' names, by DSH session."""
    path = format_1_catalog(Folders.of_user().cache)
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE logs (host, session, brain)")
        database.execute("CREATE TABLE files (brain, name, checksum)")
        for session, name in (routes or {}).items():
            database.execute("INSERT INTO logs VALUES ('dsh', ?, ?)", (session, FORMAT_1_IDS[name]))
        for name, data in contents_of(project_brain_folder(machine)).items():
            if "/" in name and not name.startswith("owners/"):
                database.execute("INSERT INTO files VALUES (?, ?, ?)", (FORMAT_1_IDS["main"], name, zlib.crc32(data)))
    return path


# Each of these three makes the main workspace's brain one that others have too.


def track_with_git(machine):
    git(machine.workspace(), "init")
    git(machine.workspace(), "add", "--force", ".")
    git(machine.workspace(), "commit", "-m", "with the brain")


def add_another_owner(machine):
    (project_brain_folder(machine) / "owners/00112233aabbccdd").write_text("/elsewhere/main")


def add_another_machines_tree_log(machine):
    (project_brain_folder(machine) / "tree/events-001122334455.jsonl").write_text("")


def assert_whole(machine, added=()):
    assert sorted(machine.texts()) == sorted([*FIXTURE_TEXTS, *added])


def assert_upgraded(machine, added=()):
    """All memory is in the data folder, once, and no brain is left in a project."""
    assert_whole(machine, added)
    assert list(machine.home.glob("work/*/.memory-calendar")) == []
    assert list(safety_copies().glob("*")) == []
    assert machine.ask("doctor")["problems"] == []
