"""What `connect` and `sync` say and ask about the place of brains on the first run."""

import pytest

from app.core.system.folders import BRAIN_FOLDER, Folders

OFFER = "Keep brains inside the projects? [y/N]"


@pytest.fixture
def terminal(machine, monkeypatch):
    """One conversation in the logs, and a terminal to ask on."""
    machine.talk("Hello")
    monkeypatch.setattr("app.cli.agents.is_interactive", lambda: True)
    monkeypatch.setattr("app.cli.context.is_interactive", lambda: True)


def connect(machine, *, in_projects, go_ahead="y", code=0):
    """Leave no workspace out, and give these answers to the other two questions."""
    answers = f"\n{in_projects}\n{go_ahead}\n"
    return machine.run("connect", "dsh", stdin=answers.encode(), code=code)


def has_brain_in_project(machine):
    machine.run("sync")
    return (machine.workspace() / BRAIN_FOLDER).exists()


def test_enter_keeps_brains_in_the_data_folder(machine, terminal):
    done = connect(machine, in_projects="")
    assert OFFER in done.err
    assert "can then carry your conversations" in done.err
    assert f"{Folders.of_user().data}, outside the project" in done.out
    assert not has_brain_in_project(machine)


def test_yes_keeps_them_inside_the_projects(machine, terminal):
    assert "is kept inside the project" in connect(machine, in_projects="y").out
    assert has_brain_in_project(machine)


def test_the_choice_is_dropped_with_the_rest(machine, terminal):
    connect(machine, in_projects="y", go_ahead="n", code=1)
    assert not has_brain_in_project(machine)


def test_it_is_asked_only_on_the_first_run(machine, terminal):
    machine.run("sync")
    assert OFFER not in machine.run("connect", "dsh", stdin=b"y\n").err


def test_without_questions_the_place_is_named_and_an_earlier_choice_stays(machine, terminal):
    machine.run("config", "brains-in-data-folder", "false")
    assert "is kept inside the project" in machine.run("connect", "dsh", "--yes").out
    assert has_brain_in_project(machine)


def test_the_first_sync_names_the_place(machine):
    machine.talk("Hello")
    assert f"{Folders.of_user().data}, outside the project" in machine.run("sync").out
    machine.talk("Hello again")
    assert machine.run("sync").out == "Stored 2 messages from 1 session.\n"
