"""A host that comes with an update is recorded only after a yes, and records that are not understood are reported."""

import pytest

from app.core.operations import recording
from app.core.operations.memory import Memory
from tests.support import ClaudeLog, append_records


@pytest.fixture
def before_the_update(machine):
    """Recording was agreed to while DSH was the only host."""
    machine.talk("from DSH")
    machine.run("sync")
    machine.run("config", "hosts", '{"dsh": true}')
    ClaudeLog(machine, machine.workspace()).turn("from Claude Code", "Yes.")


def test_a_new_host_waits_for_a_sync(machine, before_the_update):
    assert machine.texts() == ["from DSH", "OK."]
    assert machine.ask("sync", "--dry-run")["messages"] == 2
    assert machine.ask("sync")["messages"] == 2


@pytest.mark.parametrize("answer", [True, False])
def test_a_new_host_is_offered_until_the_person_answers(machine, before_the_update, answer):
    with Memory() as memory:
        assert recording.new_hosts(memory) == ["claude-code"]
        recording.set_hosts_recorded(memory, {"claude-code": answer})
        assert recording.new_hosts(memory) == []
    machine.run("sync")
    assert ("from Claude Code" in machine.texts()) == answer


def test_doctor_names_an_unknown_kind_of_record_but_not_its_text(machine):
    log = ClaudeLog(machine, machine.workspace()).turn("hello")
    append_records(log.path, {"type": "dictation", "text": "Please water the quokka every second morning."})
    assert machine.ask("sync")["problems"] == []

    (problem,) = machine.ask("doctor", code=1)["problems"]
    assert problem["path"] == str(log.path)
    assert "'dictation'" in problem["reason"]
    assert machine.files_holding("quokka") == []
