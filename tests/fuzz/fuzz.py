"""Fuzzes our own parsers. It needs atheris, and is no part of the test run.

python tests/fuzz/fuzz.py TARGET [FOLDER OF SEEDS] -max_total_time=60
"""

import gzip
import json
import random
import sys
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris
import msgspec
import zstandard

with atheris.instrument_imports(include=["app"]):
    from app.core.errors import UserError
    from app.core.hosts import HOSTS, tool_calls
    from app.core.hosts.base import UnreadableLog
    from app.core.hosts.exports.files import Export
    from app.core.hosts.lines import LineReader, ReadPosition
    from app.core.hosts.reader import LogReader
    from app.core.predecessors.plugin_store import PluginStore
    from app.core.recall.question import understand
    from app.core.recording.originals import text_of
    from app.core.text.secrets.redact import redact
    from app.core.tree import archive
    from app.core.tree.markdown import sections

SCRATCH = tempfile.TemporaryDirectory()
ODD_VALUES = [None, True, -1, 0, 2**63, 10**30, 1e308, "", "\0", "\ud83d", "0001-01-01T00:00:00", [], {}, [None], [[]]]


def written(name, data):
    path = Path(SCRATCH.name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def log_of(host):
    def target(data):
        source = HOSTS[host]
        path = str(written("session.jsonl", data))
        with suppress(UnreadableLog):
            if header := source.header(path):
                assert abs(header.started) < 2**63
                reader = LogReader(source, path, header, detail=True)
                for event in reader.events():
                    msgspec.json.encode([event.id, text_of(event), tool_calls.actions(event)])
                    tool_calls.searched_words(event)
                assert not list(LogReader(source, path, header, reader.bookmark()).events())

    return target


def lines(data):
    """As it is, as a damaged zstd file; then plain and framed, read in two goes."""
    with suppress(UnreadableLog):
        list(LineReader(str(written("log.zst", data))).batches(ReadPosition()))
    whole = [b"[" + line for line in data.decode(errors="ignore").encode().split(b"\n")]
    frames = b"".join(zstandard.compress(line + b"\n") for line in whole)
    for name, log in (("log", b"\n".join(whole) + b"\n"), ("log.zst", frames)):
        position = ReadPosition()
        read = []
        for part in (log[: sum(data) % len(log)], log):
            for batch, after in LineReader(str(written(name, part)), batch_bytes=64).batches(position):
                read = read + batch
                position = after
        assert read == whole


def exports(data):
    with suppress(UserError):
        msgspec.json.encode(list(Export(written("conversations.json", data))))


def plugin(data):
    store = PluginStore(Path(SCRATCH.name))
    for name in ("pins.json", "meta/brains.json", "packages/index.json", "raw.json.zst", "raw.json.gz"):
        written(name, data)
    written("pack.json.gz", gzip.compress(data))
    for read in (store.pins, store.settings, store.last_time):
        with suppress(ValueError):
            read()
    for name in ("pack.json.gz", "raw.json.gz", "raw.json.zst"):
        with suppress(ValueError):
            store.messages(name)


def questions(data):
    with suppress(UserError):
        understand(data.decode(errors="ignore"), date(2028, 2, 29))


def redaction(data):
    text = data.decode(errors="ignore")
    key = "ghp_" + "aB3xK9mQ2" * 4
    assert key not in redact(f"{text} {key} {text}")


def notes(data):
    text = data.decode(errors="ignore")
    pieces = sections.split(text)
    assert "".join(piece.text for piece in pieces) == text
    for piece in pieces:
        sections.read(piece.text)
    sections.demote_headings(sections.plain_lines(text))
    with suppress(ValueError):
        archive.decode("note.md", text)


def mutate_json(data, most_bytes, seed):
    """Changing bytes seldom leaves valid JSON, so half of the changes swap one value for an odd one."""
    dice = random.Random(seed)
    records = data.split(b"\n")
    with suppress(ValueError, RecursionError, IndexError):
        at = dice.randrange(len(records))
        places = []
        pending = [record := json.loads(records[at])]
        for value in pending:
            keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
            places += [(value, key) for key in keys]
            pending += [value[key] for key in keys]
        if seed % 2:
            holder, key = dice.choice(places)
            holder[key] = dice.choice(ODD_VALUES)
            records[at] = json.dumps(record).encode()
            return b"\n".join(records)[:most_bytes]
    return atheris.Mutate(data, most_bytes)


JSON_TARGETS = {host: log_of(host) for host in HOSTS} | {"exports": exports, "plugin": plugin}
TARGETS = JSON_TARGETS | {target.__name__: target for target in (lines, questions, redaction, notes)}

if __name__ == "__main__":
    chosen = sys.argv.pop(1)
    atheris.Setup(sys.argv, TARGETS[chosen], **({"custom_mutator": mutate_json} if chosen in JSON_TARGETS else {}))
    atheris.Fuzz()
