"""A pin leads back to the conversation that it came from."""

import pytest
from msgspec.structs import replace

from app.core.operations import pins
from app.core.operations.access import Scope
from app.core.records import Pin, PinOrigin
from app.core.store.merging import merge_pins
from tests.agent.client import DirectClient
from tests.support import DAY, remove_folder
from tests.support.host_logs import ClaudeLog

# The logs' file times must agree with the clock.
pytestmark = pytest.mark.system_clock

TEXT = "The ferry leaves at nine."
PROMPT = "Keep that in mind."


@pytest.fixture
def log(machine):
    """A session with one turn long ago, one just now, and a prompt that awaits its answer."""
    log = machine.session(id="harbour", days_ago=2)
    log.turn("Is there a bridge?", "No.")
    log.time = machine.clock.now() - 30_000
    log.step = 1000
    log.turn("When do we cross?", "At nine.")
    log.user(PROMPT)
    machine.run("sync")
    return log


def pin_over_mcp(machine, log, text=TEXT, workspace="main"):
    call = log.call("mcp__memory__memory_pin", {"text": text})
    with DirectClient(machine.workspace(workspace)) as client:
        id = client.call("memory_pin", text=text)["id"]
    log.result(call, id)
    log.assistant("Pinned.")
    log.turn("And the way back?", "At five.")
    return id


def origin(machine, workspace="main"):
    [pin] = machine.ask("pins", "-w", machine.workspace(workspace))["pins"]
    assert machine.ask("read", pin["id"], "-w", machine.workspace(workspace)).get("origin") == pin.get("origin")
    return pin.get("origin")


def opened(machine, workspace="main"):
    """Return the session of the only pin's origin and the first text that is read there, or None."""
    place = origin(machine, workspace)
    if not place:
        return None
    reading = machine.ask("read", place["packageId"], "--cursor", place["cursor"])
    return place["sessionId"], reading["messages"][0]["text"]


def test_a_pin_made_over_mcp_opens_at_the_prompt_of_its_turn(machine, log):
    id = pin_over_mcp(machine, log)
    assert opened(machine) == ("harbour", PROMPT)
    place = origin(machine)
    with DirectClient(machine.workspace()) as client:
        assert client.call("memory_pins")["pins"][0]["origin"] == place
        assert client.call("memory_read", packageId=id)["origin"] == place
    for command in (["pins"], ["read", id]):
        printed = machine.run(*command, "-w", machine.workspace()).out
        assert f"harbour: read {place['packageId']} --cursor 2" in printed


@pytest.mark.parametrize("delay_ms", [-5000, 5000, DAY])
def test_the_turn_may_be_logged_only_after_the_pin(machine, monkeypatch, delay_ms):
    log = ClaudeLog(machine, machine.workspace(), start=machine.clock.now() - 60_000).turn("When do we cross?")
    machine.run("sync")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", log.id)
    with DirectClient(name="claude-code", roots=[machine.workspace()]) as client:
        client.call("memory_pin", text=TEXT)
    log.time = machine.clock.now() + delay_ms
    log.turn(f"Remember this: {TEXT}")
    log.time += 60_000
    log.turn("And the way back?")
    assert opened(machine) == (log.id, f"Remember this: {TEXT}")


def test_the_same_call_in_two_sessions_gives_no_origin(machine, log):
    with DirectClient(machine.workspace()) as client:
        for _session in range(2):
            session = machine.session(days_ago=0)
            session.user(PROMPT)
            session.call("mcp__memory__memory_pin", {"text": TEXT})
        client.call("memory_pin", text=TEXT)
    assert origin(machine) is None


@pytest.mark.parametrize(
    ("command", "is_origin"),
    [
        (f"cd docs && memory-calendar pin --tag trip '{TEXT}'", True),
        (f"memory-calendar pin - <<'END'\n{TEXT}\nEND", True),
        (f"memory-calendar pin '{TEXT} Or at ten.'", False),
        (f"memory-calendar search '{TEXT}'", False),
        ('memory-calendar pin "$WORDS"', False),
    ],
)
def test_the_command_is_traced_to_the_session_that_runs_it(machine, log, command, is_origin):
    log.call("bash", {"command": command})
    machine.run("pin", TEXT, "-w", machine.workspace())
    assert opened(machine) == (("harbour", PROMPT) if is_origin else None)


def test_a_command_that_two_sessions_run_has_no_origin(machine, log):
    for session in (log, machine.session(days_ago=0)):
        session.call("bash", {"command": f"memory-calendar pin '{TEXT}'"})
    machine.run("pin", TEXT, "-w", machine.workspace())
    assert origin(machine) is None


@pytest.mark.parametrize(
    ("named", "is_idle", "is_origin"), [("harbour", False, True), ("harbour", True, False), ("harb", False, False)]
)
def test_the_environment_counts_only_during_a_turn(machine, log, monkeypatch, named, is_idle, is_origin):
    monkeypatch.setenv("DSH_SESSION_ID", named)
    if is_idle:
        log.assistant("I will.")
    machine.run("pin", TEXT, "-w", machine.workspace())
    assert opened(machine) == (("harbour", PROMPT) if is_origin else None)


def test_a_pin_gains_an_origin_and_keeps_it_through_tags_and_undo(machine, log):
    id = machine.ask("pin", TEXT, "-w", machine.workspace())["id"]
    assert origin(machine) is None
    assert pin_over_mcp(machine, log) == id
    later = machine.session(days_ago=0)
    later.user("Once more.")
    pin_over_mcp(machine, later)
    scope = Scope(str(machine.workspace()))
    with machine.memory() as memory:
        assert pins.set_tags(memory, scope, id, ["trip"]).origin.session_id == "harbour"
        pins.restore_pin(memory, pins.remove_pin(memory, scope, id))
    assert opened(machine) == ("harbour", PROMPT)


@pytest.mark.parametrize("way", ["cache", "export", "export onto the same text", "backup"])
def test_the_origin_survives(machine, log, tmp_path, way):
    pin_over_mcp(machine, log)
    file = tmp_path / "saved"
    machine.run(*(["backup", file] if way == "backup" else ["export", "--all", "--out", file]))
    log.path.unlink()
    machine.remove_cache()
    if way != "cache":
        remove_folder(machine.folders.data)
        remove_folder(machine.folders.config)
    if way == "export onto the same text":
        machine.run("pin", TEXT, "-w", machine.workspace())
    if way == "backup":
        machine.run("restore", file, "--yes")
    elif way != "cache":
        machine.run("import", file, "-w", machine.workspace())
    assert opened(machine) == ("harbour", PROMPT)


def test_a_merge_keeps_the_origin_that_a_later_version_lacks():
    old = Pin(id="pin-1", time=1, text=TEXT, origin=PinOrigin("harbour", 1))
    tagged = replace(old, tags=["trip"], edited=2, origin=None)
    assert merge_pins([old, tagged]) == merge_pins([tagged, old]) == replace(tagged, origin=old.origin)


@pytest.mark.parametrize("what", ["--pack", "--session"])
def test_a_forgotten_conversation_is_neither_shown_nor_exported(machine, log, what):
    pin_over_mcp(machine, log)
    id = origin(machine)["packageId"] if what == "--pack" else "harbour"
    machine.run("forget", what, id, "--yes", "-w", machine.workspace())
    log.time = machine.clock.now()
    log.turn("Where were we?", "At the pier.")
    assert origin(machine) is None
    assert [row.get("origin") for row in machine.exported() if row["role"] == "pin"] == [None]
    log.user("Pin it again.")
    pin_over_mcp(machine, log)
    assert opened(machine) == ("harbour", "Pin it again.")


def test_forgetting_another_pack_leaves_the_origin(machine, log):
    pin_over_mcp(machine, log)
    machine.run("forget", "--pack", machine.exported()[0]["packageId"], "--yes", "-w", machine.workspace())
    assert opened(machine) == ("harbour", PROMPT)


def test_an_origin_shows_only_while_its_brain_is_linked_and_not_muted(machine, log):
    id = pin_over_mcp(machine, log, workspace="other")

    def is_shown():
        with DirectClient(machine.workspace("other")) as client:
            answers = client.text("memory_pins") + client.text("memory_read", packageId=id)
        assert ("harbour" in answers) == bool(origin(machine, "other"))
        return "harbour" in answers

    assert not is_shown()
    machine.run("brain", "link", machine.workspace(), "--yes", "-w", machine.workspace("other"))
    assert is_shown()
    machine.run("mute", "-w", machine.workspace())
    assert not is_shown()
    machine.run("unmute", "-w", machine.workspace())
    assert is_shown()


def test_a_pin_from_a_muted_turn_does_not_lead_to_the_talk_before_it(machine, log):
    machine.run("brain", "link", machine.workspace(), "--yes", "-w", machine.workspace("other"))
    machine.run("mute", "-w", machine.workspace())
    log.time = machine.clock.now()
    log.step = 1
    log.user("Off the record.")
    pin_over_mcp(machine, log, workspace="other")
    machine.run("unmute", "-w", machine.workspace())
    assert origin(machine, "other") is None
