"""What is stored from Claude Code's logs."""

from app.core.hosts.values import iso_time
from tests.support import DAY, ClaudeLog, append_records

START = iso_time("2025-01-01T12:00:00Z")


def text_block(text):
    return {"type": "text", "text": text}


def test_a_reply_logged_block_by_block_is_one_message(machine):
    log = ClaudeLog(machine, machine.workspace(), start=START)
    log.turn("first 问题", "one")
    log.add("user", "second")
    log.add("assistant", [text_block("block one")], message={"id": "reply"})
    log.add("assistant", [text_block("block two")], message={"id": "reply"})
    append_records(log.path, {"type": "custom-title", "customTitle": "Named"})
    machine.run("sync")

    assert machine.texts() == ["first 问题", "one", "second", "block one\nblock two"]


def test_a_fork_stores_only_its_own_turns(machine):
    # The fork comes first by name, so only its later start can show that it is the copy.
    parent = ClaudeLog(machine, machine.workspace(), "z-parent", start=START)
    parent.turn("shared")
    fork = ClaudeLog(machine, machine.workspace(), "a-fork", start=START + DAY)
    append_records(fork.path, {"type": "queue-operation", "timestamp": "2999-01-01T00:00:00Z"})
    fork.path.write_bytes(fork.path.read_bytes() + parent.path.read_bytes())
    fork.add("user", "own")
    machine.run("sync")

    sessions_by_text = {row["text"]: row["sessionId"] for row in machine.exported()}
    assert sessions_by_text == {"shared": "z-parent", "OK.": "z-parent", "own": "a-fork"}


def test_injected_text_is_not_stored(machine):
    log = ClaudeLog(machine, machine.workspace(), start=START)
    log.add("user", [text_block("<system-reminder>x</system-reminder>"), text_block("typed")])
    log.add("user", "meta", isMeta=True)
    log.add("user", "<command-name>/clear</command-name><command-args></command-args>")
    log.add("user", "<command-name>/review</command-name><command-args>a<b</command-args>")
    log.add("attachment", "", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "mid-turn"})
    log.add("assistant", "API Error", isApiErrorMessage=True)
    machine.run("sync")

    assert machine.texts() == ["typed", "/review a<b", "mid-turn"]
