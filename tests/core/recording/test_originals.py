"""Reading the events behind a pack from its log."""

import os

from tests.support import DAY


def test_expand_covers_one_pack_and_starts_near_it(machine):
    log = machine.session(days_ago=5)
    for number in range(3):
        log.user(f"prompt {number}")
        log.result(log.call("read", {"file_path": "a"}), os.urandom(400_000).hex())
        log.result(log.call("mcp__memory__memory_read", {"packageId": "x"}), "OUR-OWN")
        log.assistant(f"reply {number}", reasoning=f"thought {number}")
        log.time += DAY
    machine.run("sync")
    pack_id = machine.exported()[-1]["packageId"]
    events = []
    cursor = "0"
    while cursor:
        page = machine.ask("expand", pack_id, "--cursor", cursor)
        events += page["events"]
        cursor = page["next"]
    texts = [event["text"] for event in events if event["kind"] in ("user", "reasoning", "assistant")]
    assert texts == ["prompt 2", "thought 2", "reply 2"]
    assert sum(len(event["text"]) for event in events if event["kind"] == "tool-result") == 800_000
