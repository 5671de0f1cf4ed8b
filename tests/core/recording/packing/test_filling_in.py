"""Stored packs follow their logs: when a message changes, and when the readers learn to keep more."""

import json

import pytest
from msgspec.structs import replace

from app.core.hosts.reading.reader import LogReader
from app.core.operations.forgetting import text_search, whole_items
from app.core.recording.packing import titles
from app.core.store.sessions import titles as stored_titles
from app.core.system.folders import Folders
from tests.core.hosts.claude_code.claude_records import use_tool
from tests.support import DAY, ClaudeLog, append_records, remove_folder

PLAN = "Plan: move the quokka to the barn"


@pytest.fixture
def log(machine):
    return ClaudeLog(machine, machine.workspace(), start=1_790_000_000_000)


@pytest.fixture
def upgrade(machine):
    """Until the returned function is called, the readers do not keep plans as messages."""
    patch = pytest.MonkeyPatch()
    batches = LogReader.batches

    def without_plans(reader):
        for events in batches(reader):
            yield [event for event in events if not (event.kind == "assistant" and event.text.startswith("Plan:"))]

    patch.setattr(LogReader, "batches", without_plans)
    patch.setattr(text_search, "READERS", 1)
    patch.setattr(whole_items, "READERS", 1)

    def run():
        patch.undo()
        remove_folder(Folders.of_user().cache)
        machine.run("sync")

    yield run
    patch.undo()


def propose(log, plan=PLAN):
    use_tool(log, "ExitPlanMode", {"plan": plan}, "Approved.")


def pack_ids(machine):
    return list(dict.fromkeys(row["packageId"] for row in machine.exported()))


def rewrite(log, old, new):
    log.path.write_text(log.path.read_text("utf-8").replace(old, new), "utf-8")


def test_a_changed_message_is_updated_and_found_by_its_new_words(machine, log):
    log.turn("Which port?", "Use wombat")
    log.turn("Thanks", "Welcome.")
    machine.run("sync")
    ids = pack_ids(machine)
    rewrite(log, "Use wombat", "Use the quokka, with API_KEY=" + "9f8Kq2" * 5)

    assert machine.texts() == ["Which port?", "Use the quokka, with API_KEY=[REDACTED:api-key]", "Thanks", "Welcome."]
    assert pack_ids(machine) == ids
    assert machine.found("quokka") == [log.id]
    assert machine.found("wombat") == []


def test_a_shorter_copy_of_a_message_takes_nothing_away(machine, log):
    log.turn("Which port?", "The port is 8188.")
    machine.run("sync")
    rewrite(log, "The port is 8188.", "The port")
    assert machine.texts() == ["Which port?", "The port is 8188."]


def test_a_changed_message_does_not_bring_a_forgotten_word_back(machine, log):
    log.turn("Who?", "The quokka")
    machine.run("sync")
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    rewrite(log, "The quokka", "It is the quokka")
    assert machine.texts() == ["Who?", "The ██████"]


def test_new_messages_take_their_places_in_the_old_packs(machine, log, upgrade):
    log.add("user", "first")
    propose(log, "Plan: one")
    log.turn("second", "Done.")
    propose(log, "Plan: two")
    log.time += DAY
    log.turn("third", "Done again.")
    machine.run("sync")
    ids = pack_ids(machine)
    assert len(machine.texts()) == 5

    upgrade()
    assert machine.texts() == ["first", "Plan: one", "second", "Done.", "Plan: two", "third", "Done again."]
    assert pack_ids(machine) == ids


@pytest.mark.parametrize("prompt", ["Where does the quokka go?", "Where does it go?"])
def test_words_that_were_forgotten_are_masked_in_the_new_text(machine, log, upgrade, prompt):
    log.add("user", prompt)
    propose(log)
    log.turn("Go", "Done.")
    machine.run("sync")
    machine.run("forget", "--text", "quokka", "--all", "--yes")

    upgrade()
    assert "Plan: move the ██████ to the barn" in machine.texts()
    assert "quokka" not in machine.run("expand", pack_ids(machine)[0]).out
    assert machine.files_holding("quokka") == []


def test_a_session_is_not_filled_in_where_its_forgotten_words_cannot_be_told(machine, log, upgrade):
    log.add("user", "Where does the quokka go?")
    propose(log)
    machine.run("sync")
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    rewrite(log, "Where does", "Now, where does")
    rewrite(log, "the barn", "the old barn")

    upgrade()
    assert machine.texts() == ["Where does the ██████ go?"]


def test_the_end_of_a_forgotten_pack_stays_forgotten(machine, log, upgrade):
    log.add("user", "first")
    propose(log)
    log.time += DAY
    log.turn("second", "Done.")
    machine.run("sync")
    machine.run("forget", "--pack", pack_ids(machine)[0], "--yes")

    upgrade()
    assert machine.texts() == ["second", "Done."]


@pytest.mark.parametrize(("option", "expected"), [("--text", ["the ██████", "OK."]), ("--everything", [])])
def test_a_message_that_was_stored_under_its_alias_is_the_same_message(machine, log, monkeypatch, option, expected):
    log.turn("the quokka")
    machine.run("sync")
    machine.run("forget", option, *(["quokka"] if option == "--text" else []), "-w", machine.workspace(), "--yes")
    batches = LogReader.batches

    def with_new_ids(reader):
        for events in batches(reader):
            yield [replace(event, id=f"new-{event.id}", alias=event.id) for event in events if event.id]

    monkeypatch.setattr(LogReader, "batches", with_new_ids)
    remove_folder(Folders.of_user().cache)
    assert machine.texts() == expected
    assert not any("quokka" in machine.run("expand", pack_id).out for pack_id in pack_ids(machine))


def test_a_useless_title_that_was_stored_gives_way_when_the_log_is_read_again(machine, log, monkeypatch):
    log.turn("Where does the quokka sleep?")
    append_records(log.path, {"type": "ai-title", "aiTitle": "New chat"})
    with monkeypatch.context() as patch:
        patch.setattr(stored_titles, "is_useless_title", lambda *_texts: False)
        patch.setattr(titles, "is_useless_title", lambda *_texts: False)
        machine.run("sync")
        assert machine.exported()[0]["title"] == "New chat"

    remove_folder(Folders.of_user().cache)
    assert machine.exported()[0]["title"] == "Where does the quokka sleep?"


def test_a_later_import_adds_no_word_that_was_forgotten_in_its_conversation(machine):
    def import_messages(*texts):
        messages = [
            {"uuid": text, "sender": "human", "created_at": f"2026-03-02T10:00:0{text[0]}Z", "text": text}
            for text in texts
        ]
        export = machine.home / "conversations.json"
        export.write_text(json.dumps([{"uuid": "c", "name": "Animals", "chat_messages": messages}]))
        machine.run("import", export, "-w", machine.workspace())

    import_messages("1 the quokka", "3 the wombat")
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    import_messages("1 the quokka", "2 a Quokka again", "3 the wombat", "4 quokka at last")
    assert machine.texts() == ["1 the ██████", "2 a ██████ again", "3 the wombat", "4 ██████ at last"]
