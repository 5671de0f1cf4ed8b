import threading
from functools import partial

import pytest
import shiboken6
from PySide6.QtCore import QObject

from app.core.errors import UserError
from app.core.operations.access import EVERYWHERE, Scope
from app.core.operations.checkpoints import make_checkpoint
from app.core.operations.forgetting.erasing import forget
from app.core.operations.forgetting.plans import plan_session


@pytest.fixture
def bridge(open_state):
    return open_state().bridge


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=15_000)


def test_a_job_runs_off_the_gui_thread_and_answers_on_it(bridge, wait):
    threads = []
    bridge.read(
        bridge,
        lambda _memory: threading.current_thread(),
        lambda job: threads.extend([job, threading.current_thread()]),
    )
    wait(lambda: threads)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


def test_stale_answers_and_those_for_a_deleted_owner_are_dropped(bridge, wait):
    answers = []
    began = threading.Event()
    go_on = threading.Event()
    gone = QObject()
    bridge.read(bridge, lambda _memory: began.set() or go_on.wait(), answers.append)
    began.wait()
    bridge.read(bridge, lambda _memory: go_on.set() or "new", answers.append)
    bridge.read(gone, lambda _memory: "orphan", answers.append)
    shiboken6.delete(gone)
    wait(lambda: bridge.is_idle)
    assert answers == ["new"]


def test_an_error_nobody_handles_is_reported_in_one_line(bridge, qtbot):
    def fail(_memory):
        raise UserError("No. Do that instead.")

    with qtbot.waitSignal(bridge.failed) as caught:
        bridge.write(bridge, fail)
    assert caught.args == ["No. Do that instead."]


def test_a_process_gives_progress_and_its_result_or_error(machine, bridge, wait):
    for id in ("gone", "kept"):
        machine.talk(id, id=id)
    machine.run("sync")
    with machine.memory() as memory:
        plan = plan_session(memory, EVERYWHERE, "gone")
    progress = []
    results = []
    errors = []
    bridge.in_process(bridge, partial(forget, plan=plan), results.append, progress=progress.append)
    bridge.in_process(
        bridge, partial(make_checkpoint, requester=Scope(str(machine.workspace("empty")))), failed=errors.append
    )
    wait(lambda: bridge.is_idle)
    assert results == [None]
    assert progress[0].total > 0
    assert errors[0].startswith("No conversation is stored here yet.")
    assert machine.texts() == ["kept", "OK."]


def test_recording_comes_back_after_a_crash_and_ends_with_the_window(machine, open_state, wait, monkeypatch):
    machine.run("sync")
    (machine.home / "app").mkdir()
    (machine.home / "app/__init__.py").write_text("raise SystemExit('a project of the user, not ours')")
    monkeypatch.chdir(machine.home)
    state = open_state()
    failures = []
    endings = []
    state.recording.failed.connect(failures.append)
    state.recording.start()
    wait(state.recording.process.processId)
    state.recording.process.kill()
    machine.talk("said meanwhile", days_ago=0)
    wait(lambda: state.status.workspaces and state.status.workspaces[0].packs and not state.status.problems)
    state.recording.process.finished.connect(lambda code, _status: endings.append(code))
    state.close()
    assert (len(failures), endings) == (1, [0])
