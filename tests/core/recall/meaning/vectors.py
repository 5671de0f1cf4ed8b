"""Looks at the vectors in a scratch home."""

import time

from app.core.recall.meaning.encoder import Encoder
from app.core.recall.meaning.lookup import open_lookup
from app.core.recall.meaning.stored_vectors import to_stored
from app.core.system.folders import APP_NAME

# A part of a vector is enough to tell it from any other.
TRACE_BYTES = 32


def compare(machine, text, workspace="main", **options):
    """The similar pieces of each item, best first, by its session or else its text. This does not catch up."""
    with machine.memory() as memory:
        store = memory.store
        brain = store.placement.find_workspace(str(machine.workspace(workspace))).id
        lookup = open_lookup(store, [brain])
        if not lookup:
            return {}
        (found,) = lookup.compare([text], **{"limit": 10} | options)
        items = store.catalog.items.numbered(found)
    return {items[number].session or items[number].body: pieces for number, pieces in found.items()}


def best_cosine(machine, text):
    return max((pieces[0].cosine for pieces in compare(machine, text).values()), default=0)


def trace_of(model_folder, text):
    """Bytes that a file has only if it holds the text's vector."""
    return to_stored(Encoder(model_folder).encode([text])).tobytes()[:TRACE_BYTES]


def is_on_disk(machine, trace):
    paths = [path for path in machine.home.rglob("*") if APP_NAME in str(path.relative_to(machine.home))]
    return any(trace in path.read_bytes() for path in paths if path.is_file() and path.parent.name != "model")


def write_notes(machine, text):
    (machine.workspace() / "MEMORY.md").write_text(text)
    machine.run("tree", "init", "--yes", "-w", machine.workspace())


def vector_file(machine):
    with machine.memory() as memory:
        return memory.store.cache.vectors.path


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
