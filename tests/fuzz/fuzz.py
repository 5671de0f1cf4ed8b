"""Fuzzes our own parsers. It needs atheris, and is not part of the test run.

    python tests/fuzz/fuzz.py TARGET [FOLDER OF SEEDS] -max_total_time=60

TARGET is a host's id, or another key of `TARGETS`.
"""

import gzip
import json
import random
import sys
import tempfile
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

import atheris
import msgspec
import zstandard

with atheris.instrument_imports(include=["app"]):
    from app.core.errors import UserError
    from app.core.hosts import HOSTS, tool_calls
    from app.core.hosts.base import UnreadableLog
    from app.core.hosts.exports.files import Export
    from app.core.hosts.reading.lines import LineReader, ReadPosition
    from app.core.hosts.reading.reader import LogReader
    from app.core.predecessors.plugin_store import PluginStore
    from app.core.recall.question.parsing import understand
    from app.core.recording.originals import unredacted_text_of
    from app.core.text.secrets.redact import redact
    from app.core.tree import archive
    from app.core.tree.markdown import sections

    # The product imports these on first use, which would be too late for them to be instrumented.
    from app.core.hosts.reading import zstd_lines  # noqa: F401  # isort: skip

    for registered_host in HOSTS.values():
        for storage in registered_host.storages:
            storage.load_parser()

SCRATCH = tempfile.TemporaryDirectory()
ODD_VALUES = [None, True, -1, 0, 2**63, 10**30, 1e308, "", "\0", "\ud83d", "0001-01-01T00:00:00", [], {}, [None], [[]]]
LEAP_DAY = date(2028, 2, 29)


def write_scratch_file(name, data):
    path = Path(SCRATCH.name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def fuzz_log(host, data, name="session.jsonl"):
    """Whatever is read from a log can be stored, and is not read again after the bookmark."""
    path = str(write_scratch_file(name, data))
    with suppress(UnreadableLog):
        header = host.header(path)
        if not header:
            return
        assert abs(header.started) < 2**63
        reader = LogReader(host, path, header, detail=True)
        for event in reader.events():
            msgspec.json.encode([event.id, redact(unredacted_text_of(event)), tool_calls.actions(event)])
            tool_calls.searched_words(event)
        resumed_reader = LogReader(host, path, header, reader.bookmark())
        assert not list(resumed_reader.events())


def fuzz_kimi(data):
    """The first line serves as the session's state."""
    state, _newline, log = data.partition(b"\n")
    write_scratch_file("sessions/w/s/state.json", state)
    fuzz_log(HOSTS["kimi"], log, name="sessions/w/s/agents/main/wire.jsonl")


def fuzz_copilot_title(data):
    write_scratch_file("s/workspace.yaml", data)
    fuzz_log(HOSTS["copilot"], b'{"type": "session.start"}\n', name="s/events.jsonl")


def fuzz_lines(data):
    """Read the data as a damaged zstd file. Then make sound logs of it, and read each in two parts."""
    with suppress(UnreadableLog):
        list(LineReader(str(write_scratch_file("log.zst", data))).batches(ReadPosition()))

    valid_utf8 = data.decode(errors="ignore").encode()
    # The bracket keeps a line that is cut short from passing as a whole record.
    lines = [b"[" + line for line in valid_utf8.split(b"\n")]
    plain_log = b"\n".join(lines) + b"\n"
    zstd_log = b"".join(zstandard.compress(line + b"\n") for line in lines)
    for name, log in (("log", plain_log), ("log.zst", zstd_log)):
        assert read_in_two_parts(name, log, cut=sum(data) % len(log)) == lines


def read_in_two_parts(name, log, cut):
    lines = []
    position = ReadPosition()
    for written_so_far in (log[:cut], log):
        reader = LineReader(str(write_scratch_file(name, written_so_far)), batch_bytes=64)
        for batch, position_after in reader.batches(position):
            lines += batch
            position = position_after
    return lines


def fuzz_exports(data):
    with suppress(UserError):
        entries = list(Export(write_scratch_file("conversations.json", data)))
        msgspec.json.encode(entries)


def fuzz_plugin(data):
    store = PluginStore(Path(SCRATCH.name))
    for name in ("pins.json", "meta/brains.json", "packages/index.json", "raw.json.zst", "raw.json.gz"):
        write_scratch_file(name, data)
    write_scratch_file("pack.json.gz", gzip.compress(data))
    for read in (store.pins, store.settings, store.last_time):
        with suppress(ValueError):
            read()
    for name in ("pack.json.gz", "raw.json.gz", "raw.json.zst"):
        with suppress(ValueError):
            store.messages(name)


def fuzz_questions(data):
    with suppress(UserError):
        understand(data.decode(errors="ignore"), LEAP_DAY)


def fuzz_redaction(data):
    """No text around a key keeps it from being redacted."""
    text = data.decode(errors="ignore")
    key = "ghp_" + "aB3xK9mQ2" * 4
    assert key not in redact(f"{text} {key} {text}")


def fuzz_notes(data):
    text = data.decode(errors="ignore")
    pieces = sections.split(text)
    assert "".join(piece.text for piece in pieces) == text
    for piece in pieces:
        sections.read(piece.text)
    sections.demote_headings(sections.with_lf_endings(text))
    with suppress(ValueError):
        archive.decode("note.md", text)


def mutate_json(data, max_bytes, seed):
    """Changing bytes seldom leaves valid JSON, so half of the mutations replace one value with an odd one."""
    if seed % 2:
        with suppress(ValueError, RecursionError, IndexError):
            return with_one_odd_value(data, random.Random(seed))[:max_bytes]
    return atheris.Mutate(data, max_bytes)


def with_one_odd_value(data, generator):
    lines = data.split(b"\n")
    index = generator.randrange(len(lines))
    record = json.loads(lines[index])
    container, key = generator.choice(list(value_places(record)))
    container[key] = generator.choice(ODD_VALUES)
    lines[index] = json.dumps(record).encode()
    return b"\n".join(lines)


def value_places(value):
    """Yield the container and the key or index of every value nested in a JSON value."""
    if isinstance(value, dict):
        keys = list(value)
    elif isinstance(value, list):
        keys = range(len(value))
    else:
        return
    for key in keys:
        yield value, key
        yield from value_places(value[key])


LOG_TARGETS = {host_id: partial(fuzz_log, host) for host_id, host in HOSTS.items()}
LOG_TARGETS |= {
    "gemini": partial(fuzz_log, HOSTS["gemini"], name="tmp/p/chats/session-1.jsonl"),
    "gemini-json": partial(fuzz_log, HOSTS["gemini"], name="tmp/p/chats/session-1.json"),
    "kimi": fuzz_kimi,
}
JSON_TARGETS = LOG_TARGETS | {"exports": fuzz_exports, "plugin": fuzz_plugin}
TARGETS = JSON_TARGETS | {
    "copilot-title": fuzz_copilot_title,
    "lines": fuzz_lines,
    "questions": fuzz_questions,
    "redaction": fuzz_redaction,
    "notes": fuzz_notes,
}


def main():
    target = sys.argv.pop(1)
    if target in JSON_TARGETS:
        atheris.Setup(sys.argv, TARGETS[target], custom_mutator=mutate_json)
    else:
        atheris.Setup(sys.argv, TARGETS[target])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
