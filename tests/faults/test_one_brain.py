"""The disk under one brain fails. The other workspaces go on, and nothing is lost or doubled afterwards."""

import errno
from pathlib import Path

import pytest

from app.core.operations.memory import Memory
from app.core.recording.catch_up.run import CatchUpRun
from app.core.system import platform
from tests.agent.client import DirectClient
from tests.core.store.places import remove_cache, remove_dsh_logs
from tests.faults import failing_disk

pytestmark = pytest.mark.usefixtures("brain_place")

# The brain of "bad" is stored after one workspace and before another.
NAMES = ["ant", "bad", "cat"]
ALL_TEXTS = sorted(f"{word} {name}" for name in NAMES for word in ("beaver", "dam", "marmot", "burrow"))


@pytest.fixture
def logs(machine):
    """A stored log in each workspace, by the workspace's name. Its session has that name too."""
    logs = {name: machine.talk(f"beaver {name}", f"dam {name}", workspace=name, id=name) for name in NAMES}
    machine.run("sync")
    return logs


@pytest.fixture
def brain(machine, logs):
    """The folder of the brain that fails."""
    folders = {row["path"]: row["folder"] for row in machine.ask("status")["workspaces"]}
    return Path(folders[str(machine.workspace("bad"))])


def talk_on(logs):
    for name, log in logs.items():
        log.turn(f"marmot {name}", f"burrow {name}")


def found_anywhere(machine, query):
    return sorted(hit.get("sessionId", "note") for hit in machine.ask("search", "--all", query)["hits"])


def assert_only_bad_is_reported(machine, answer, cause):
    assert {problem["path"] for problem in answer["problems"]} == {str(machine.workspace("bad"))}
    assert cause in answer["problems"][0]["reason"]


def assert_whole(machine):
    assert sorted(machine.texts()) == ALL_TEXTS
    assert found_anywhere(machine, "marmot") == NAMES
    assert machine.ask("doctor")["problems"] == []


@pytest.mark.parametrize("fault", [failing_disk.full, failing_disk.unreadable, failing_disk.unlistable])
def test_the_others_are_recorded_and_searched(machine, logs, brain, fault):
    talk_on(logs)
    with fault(brain) as cause:
        report = machine.ask("sync")
        assert_only_bad_is_reported(machine, report, cause)
        assert report["messages"] == 4
        assert found_anywhere(machine, "marmot") == ["ant", "cat"]
        assert_only_bad_is_reported(machine, machine.search("beaver", workspace="bad"), cause)
        assert_only_bad_is_reported(machine, machine.ask("status"), cause)
        assert_only_bad_is_reported(machine, machine.ask("doctor", code=1), cause)
        assert_only_bad_is_reported(machine, machine.ask("doctor", "--fix", code=1), cause)
        assert "problems" not in machine.search("marmot", workspace="cat")
    assert_whole(machine)


@pytest.mark.parametrize("fault", [failing_disk.unlistable, failing_disk.down])
def test_a_project_on_a_share_that_is_down_stops_no_other(machine, logs, fault):
    talk_on(logs)
    with fault(machine.workspace("bad")):
        machine.run("sync", "--dry-run")
        machine.run("sync")
        assert {"ant", "cat"} <= set(found_anywhere(machine, "marmot"))
    assert_whole(machine)


@pytest.mark.parametrize("fault", [failing_disk.full, failing_disk.unlistable, failing_disk.down])
def test_a_project_that_fails_from_the_start_stops_no_other(machine, fault):
    logs = {name: machine.talk(f"beaver {name}", f"dam {name}", workspace=name, id=name) for name in NAMES}
    talk_on(logs)
    with fault(machine.workspace("bad")):
        machine.run("sync", "--dry-run")
        machine.run("sync")
        assert {"ant", "cat"} <= set(found_anywhere(machine, "marmot"))
    assert_whole(machine)


def test_a_brain_on_a_full_disk_is_searched_with_what_it_has(machine, logs, brain):
    talk_on(logs)
    with failing_disk.full(brain):
        assert found_anywhere(machine, "beaver") == NAMES
        assert machine.found("marmot", workspace="bad") == []
        remove_cache()
        assert found_anywhere(machine, "beaver") == NAMES
    assert_whole(machine)


def test_a_note_that_cannot_be_logged_leaves_the_packs_searchable(machine, logs, brain):
    folder = machine.workspace("bad")
    machine.run("tree", "init", "-y", "-w", folder)
    (folder / "MEMORY.md").write_text("## Breakfast\nmarmalade\n")
    remove_dsh_logs(machine)
    remove_cache()
    with failing_disk.full(brain) as cause:
        answer = machine.search("beaver", workspace="bad")
        assert answer["found"]
        assert_only_bad_is_reported(machine, answer, cause)
    assert machine.found("marmalade", workspace="bad")


def test_a_note_whose_history_cannot_be_read_stops_no_search(machine, logs, brain):
    folder = machine.workspace("bad")
    machine.run("tree", "init", "-y", "-w", folder)
    (folder / "MEMORY.md").write_text("## Rivers\nbeaver\n")
    machine.found("beaver", workspace="bad")
    with failing_disk.unlistable(brain):
        assert {"ant", "cat", "note"} <= set(found_anywhere(machine, "beaver"))


def test_one_unreadable_pack_leaves_the_others_searchable(machine, logs, brain):
    (first_pack,) = brain.glob("packs/*/*")
    for number in range(3):
        machine.talk("heron", workspace="bad", id=f"heron{number}")
    machine.run("sync")
    with failing_disk.unreadable(first_pack) as cause:
        assert_only_bad_is_reported(machine, machine.ask("search", "--all", "beaver"), cause)
        remove_cache()
        answer = machine.search("heron", workspace="bad")
        assert len(answer["hits"]) == 3
        assert_only_bad_is_reported(machine, answer, cause)
    assert machine.found("beaver", workspace="bad") == ["bad"]


def test_an_error_that_names_no_file_is_blamed_on_the_right_brain(machine, logs, brain, monkeypatch):
    sync_folder = platform.sync_folder

    def fail_in_brain(folder):
        if Path(folder).is_relative_to(brain):
            raise OSError(errno.EIO, "Input/output error")
        sync_folder(folder)

    talk_on(logs)
    with monkeypatch.context() as patched:
        patched.setattr(platform, "sync_folder", fail_in_brain)
        assert_only_bad_is_reported(machine, machine.ask("sync"), "Input/output error")
        assert machine.found("marmot", workspace="cat") == ["cat"]
    assert_whole(machine)


def test_a_write_in_the_middle_of_another_workspace_is_blamed_on_the_right_brain(machine, logs, brain, monkeypatch):
    monkeypatch.setattr("app.core.store.pending.MAX_PENDING_BYTES", 4000)
    machine.talk(" ".join(str(number**3) for number in range(3000)), workspace="cat")
    talk_on(logs)
    with failing_disk.full(brain) as cause:
        assert_only_bad_is_reported(machine, machine.ask("sync"), cause)
        assert found_anywhere(machine, "marmot") == ["ant", "cat"]


def test_the_dry_run_goes_on(machine, logs, brain):
    talk_on(logs)
    with failing_disk.unlistable(brain) as cause:
        report = machine.ask("sync", "--dry-run")
    assert_only_bad_is_reported(machine, report, cause)
    assert report["messages"] == 4


def test_a_server_reports_the_cause_and_recovers_at_the_next_call(machine, logs, brain):
    with DirectClient(machine.workspace("bad")) as client:
        talk_on(logs)
        with failing_disk.full(brain) as cause:
            answer = client.call("memory_search", query="beaver")
            assert answer["found"]
            assert cause in str(answer)
            with pytest.raises(OSError, match=cause):
                client.call("memory_pin", text="kept?")
        answer = client.call("memory_search", query="marmot")
        assert answer["found"]
        assert cause not in str(answer)
    assert_whole(machine)


def test_storing_in_short_slices_gets_past_the_failing_brain(machine, logs, brain, monkeypatch):
    def has_done_two_steps(run):
        return run.step_count >= 2

    def count_step(run, _byte_count):
        run.step_count += 1

    monkeypatch.setattr(CatchUpRun, "step_count", 0, raising=False)
    monkeypatch.setattr(CatchUpRun, "advance", count_step)
    monkeypatch.setattr(CatchUpRun, "is_out_of_time", property(has_done_two_steps))
    talk_on(logs)
    with Memory() as memory, failing_disk.full(brain):
        reports = [memory.catch_up() for _slice in range(10)]
    assert sum(report.messages for report in reports) == 4
    assert not reports[-1].indexing
    assert [problem.path for problem in reports[-1].problems] == [str(machine.workspace("bad"))]


def test_a_failed_workspace_can_be_reported_without_being_tried_again(machine, logs, brain):
    talk_on(logs)
    with Memory() as memory:
        with failing_disk.full(brain):
            problems = memory.catch_up().problems
        assert memory.catch_up(retry_failed=False).problems == problems
        assert memory.catch_up().problems == []
    assert_whole(machine)
