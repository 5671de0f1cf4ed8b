"""Vectors go when their text does, and the others stay."""

import shutil
import sys
import zipfile

import pytest

from app.core.recall.meaning import model
from app.core.recall.meaning.embedder import Embedder
from app.core.recall.meaning.encoder import Encoder
from app.core.store.catalog.embeddings import EmbeddingTable
from tests.core.operations.forgetting.scenes import Rules
from tests.core.recall.meaning.vectors import best_cosine, is_on_disk, trace_of, write_notes
from tests.core.store.places import brain_folder
from tests.faults.test_kills import run_doomed
from tests.support import remove_folder

SECRET = "The quokka sleeps in the barn"
BYSTANDERS = ["Postgres listens on port 5433", "Knead the dough"]
# A cosine above this means that the very text was found.
SAME_TEXT = 0.95
FORGET_TEXT = ["forget", "--text", "quokka", "--all", "--yes"]
KILLS = 8


@pytest.fixture
def trace(with_model):
    return trace_of(with_model, SECRET)


@pytest.fixture
def stored(machine, trace):
    """The secret is in the session "secret". Another session, a note and another workspace have other texts."""
    machine.talk(*BYSTANDERS)
    machine.talk(*BYSTANDERS, workspace="other")
    write_notes(machine, "## Pets\nFeed the cat\n")
    log = machine.talk(SECRET, "Noted.", id="secret")
    machine.embed()
    assert is_on_disk(machine, trace)
    assert best_cosine(machine, SECRET) > SAME_TEXT
    return log


def assert_gone(machine, trace):
    assert not is_on_disk(machine, trace)
    assert best_cosine(machine, SECRET) < SAME_TEXT
    machine.embed()
    assert not is_on_disk(machine, trace)


@pytest.mark.parametrize("what", ["--text", "--session", "--pack", "--everything"])
def test_forgetting_erases_the_vector(machine, stored, trace, what):
    (pack_id,) = {row["packageId"] for row in machine.exported() if row["sessionId"] == "secret"}
    values = {"--text": ["quokka"], "--session": ["secret"], "--pack": [pack_id], "--everything": []}
    machine.run("forget", what, *values[what], "-w", machine.workspace(), "--yes")
    assert_gone(machine, trace)


def test_forgetting_embeds_only_what_it_has_changed(machine, stored, encoded):
    encoded.clear()
    machine.run(*FORGET_TEXT)
    machine.embed()
    assert encoded == ["The ██████ sleeps in the barn"]
    assert best_cosine(machine, BYSTANDERS[0]) > SAME_TEXT


def test_a_new_turn_embeds_only_itself(machine, stored, encoded):
    encoded.clear()
    stored.turn("And the wombat?", "Outside.")
    machine.embed()
    assert encoded == ["And the wombat?", "Outside."]


def test_unpinning_erases_the_vector(machine, trace):
    pin_id = machine.ask("pin", SECRET, "-w", machine.workspace())["id"]
    machine.embed()
    assert is_on_disk(machine, trace)
    machine.run("unpin", pin_id, "-w", machine.workspace())
    assert_gone(machine, trace)


@pytest.mark.parametrize("new_text", ["## Animals\nThe wombat digs\n", ""])
@pytest.mark.parametrize("is_cache_emptied", [False, True])
def test_changing_a_note_erases_the_vector(machine, trace, new_text, is_cache_emptied):
    machine.talk(*BYSTANDERS)
    write_notes(machine, f"## Animals\n{SECRET}\n")
    machine.embed()
    assert is_on_disk(machine, trace)
    (machine.workspace() / "MEMORY.md").write_text(new_text)
    if is_cache_emptied:
        with machine.memory() as memory, memory.store.writing() as transaction:
            transaction.erase_cache()
    machine.run("sync")
    assert_gone(machine, trace)


def test_new_redaction_rules_erase_the_vector(machine, trace, monkeypatch):
    rules = Rules(monkeypatch)
    rules.change()
    machine.talk(SECRET)
    machine.run("sync")
    remove_folder(machine.home / ".dsh")
    rules.change("quokka")
    machine.embed()
    assert is_on_disk(machine, trace)
    machine.run("redact", "--yes")
    assert_gone(machine, trace)


def test_a_tombstone_from_another_machine_erases_the_vector(machine, stored, trace, tmp_path):
    folders = [machine.folders.data, machine.folders.cache]
    without_model = shutil.ignore_patterns("model")
    copies = [shutil.copytree(folder, tmp_path / str(n), ignore=without_model) for n, folder in enumerate(folders)]
    machine.run("forget", "--session", "secret", "--yes")
    tombstones = shutil.copytree(brain_folder(machine) / "tombstones", tmp_path / "tombstones")
    remove_folder(machine.folders.decisions)
    for folder, copy in zip(folders, copies, strict=True):
        shutil.copytree(copy, folder, dirs_exist_ok=True)
    assert is_on_disk(machine, trace)

    shutil.copytree(tombstones, brain_folder(machine) / "tombstones", dirs_exist_ok=True)
    machine.run("sync")
    assert_gone(machine, trace)


def test_forgetting_needs_no_model(machine, stored, trace, with_model):
    (with_model / model.NETWORK_FILE).unlink()
    machine.run(*FORGET_TEXT)
    assert not is_on_disk(machine, trace)


@pytest.mark.parametrize("command", [FORGET_TEXT, ["forget", "--session", "secret", "--yes"]])
def test_what_is_forgotten_while_it_is_being_embedded_is_not_saved(machine, trace, monkeypatch, command):
    machine.talk(SECRET, id="secret")
    encode = Encoder.encode

    def encode_during_a_forget(encoder, texts):
        monkeypatch.setattr(Encoder, "encode", encode)
        machine.run(*command)
        return encode(encoder, texts)

    monkeypatch.setattr(Encoder, "encode", encode_during_a_forget)
    machine.embed()
    assert_gone(machine, trace)


def test_what_a_killed_embedder_has_written_is_erased_too(machine, trace, monkeypatch):
    machine.talk(SECRET)
    machine.run("sync")
    with monkeypatch.context() as patch, machine.memory() as memory, pytest.raises(SystemExit):
        patch.setattr(EmbeddingTable, "set_slots", lambda *_arguments: sys.exit())
        list(Embedder(memory.store).steps())
    assert is_on_disk(machine, trace)
    machine.run(*FORGET_TEXT)
    assert_gone(machine, trace)


@pytest.mark.system_clock
@pytest.mark.parametrize("command", [FORGET_TEXT, ["forget", "--session", "secret", "--yes"]])
def test_after_a_killed_forget_the_vector_is_gone_whenever_the_text_is(machine, stored, trace, tmp_path, command):
    remove_folder(machine.folders.model)  # Otherwise the killed process might start one that embeds.
    remove_folder(machine.home / ".dsh")
    folders = {machine.folders.data, machine.folders.cache, machine.folders.config}
    copies = {folder: shutil.copytree(folder, tmp_path / str(n)) for n, folder in enumerate(folders)}
    change_count = int(run_doomed(machine, command).stderr)
    for fatal_change in range(change_count, 0, -max(change_count // KILLS, 1)):
        for folder, copy in copies.items():
            remove_folder(folder)
            shutil.copytree(copy, folder)
        run_doomed(machine, command, fatal_change)
        machine.search("dough", workspace="other")
        has_text = bool(machine.files_holding("quokka"))
        assert is_on_disk(machine, trace) == has_text, f"killed at change {fatal_change}"


def test_removing_the_model_erases_all_vectors_and_no_backup_has_any(machine, stored, trace, tmp_path):
    machine.run("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        contents = b"".join(backup.read(name) for name in backup.namelist())
    assert trace not in contents
    assert len(contents) < 100_000
    machine.run("meaning", "remove")
    assert not is_on_disk(machine, trace)
    assert machine.found("quokka") == ["secret"]
