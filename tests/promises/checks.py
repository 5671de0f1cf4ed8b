"""Compares all that the product shows and keeps with the model."""

import contextlib
import json
import re
from collections import Counter, defaultdict

import zstandard

from app.core.system.folders import Folders
from tests.promises.person import ask_as_agent

WORD = re.compile(r"zq[a-j]{4}x")


def made_up_word(number):
    digits_as_letters = str.maketrans("0123456789", "abcdefghij")
    return f"zq{number:04}x".translate(digits_as_letters)


def words_in(answer):
    return set(WORD.findall(str(answer)))


def exported_from(machine, folder):
    return [json.loads(line) for line in machine.run("export", "-w", folder).out.splitlines()]


def check_everything(machine, model):
    rows = machine.exported()
    check_workspaces(rows, model)
    check_nothing_is_doubled(rows)
    check_search(machine, rows, model)
    check_expand(machine, rows, model)
    check_our_files(model)
    for project in model.projects.values():
        check_project(machine, project, model)


def check_workspaces(rows, model):
    """The words are divided among workspaces as in the model."""
    words_by_path = defaultdict(set)
    for row in rows:
        words_by_path[row["workspace"]] |= words_in(row["text"])
    assert words_in(rows) - model.stored_words() == set(), "private words are in the export"
    assert model.stored_words() - words_in(rows) == set(), "words are lost"
    actual = sorted(sorted(words) for words in words_by_path.values() if words)
    expected = sorted(sorted(workspace.words) for workspace in model.workspaces if workspace.words)
    assert actual == expected, "words are in the wrong workspace"


def check_nothing_is_doubled(rows):
    counts = Counter((row["workspace"], row["text"]) for row in rows if words_in(row["text"]))
    assert [text for text, count in counts.items() if count > 1] == []


def check_search(machine, rows, model):
    """A search of everything finds each pack and pin, except those of muted workspaces."""
    muted_paths = {workspace["path"] for workspace in machine.ask("status")["workspaces"] if workspace["muted"]}
    hits = machine.ask("search", "remark", "--all", "--limit", 100)["hits"]
    searchable_words = {word for workspace in model.workspaces if not workspace.is_muted for word in workspace.words}
    assert words_in(hits) <= searchable_words
    expected_ids = {_item_id(row) for row in rows if row["workspace"] not in muted_paths and "remark" in row["text"]}
    assert {_item_id(hit) for hit in hits} == expected_ids


def _item_id(row):
    return row.get("packageId") or row["id"]


def check_expand(machine, rows, model):
    for pack_id in {row["packageId"] for row in rows if row["packageId"]}:
        assert words_in(machine.ask("expand", pack_id)) <= model.stored_words()


def check_our_files(model):
    folders = Folders.of_user()
    for folder in (folders.config, folders.data, folders.cache):
        for path in folder.rglob("*"):
            assert words_in(_content(path)) <= model.stored_words(), path


def _content(path):
    # The index deletes its old files in the background.
    with contextlib.suppress(OSError):
        data = path.read_bytes()
        return zstandard.ZstdDecompressor().decompress(data) if path.suffix == ".zst" else data
    return b""


def check_project(machine, project, model):
    """The project's folder leads to its own words and to no others, and nothing was written into it."""
    folder = machine.home / "work" / project.name
    assert words_in([row["text"] for row in exported_from(machine, folder)]) == project.top.words

    answer = ask_as_agent(folder, "memory_search", query="remark", limit=20)
    allowed_words = set() if project.top.is_muted else project.top.words
    assert words_in(answer) <= allowed_words
    assert answer["found"] or not allowed_words

    assert {path.name for path in folder.iterdir()} <= {".git", "src"}
    assert list((folder / "src").iterdir()) == []
