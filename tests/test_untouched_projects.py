"""By default, nothing is written into a project except the memory tree's own files, when the person asks for a tree."""

import shutil

import pytest

from app.agent.mcp.tools import TOOLS
from tests.agent.client import DirectClient
from tests.core.store.places import remove_cache
from tests.every_use import every_command, every_tool_call
from tests.support import git

TREE_COMMANDS = ("tree", "issue")
MORE_COMMANDS = [
    "config raw-archive true",
    "config safety-copy false",
    "config safety-copy true",
    "brain create ../lessons --link-all -y",
    "brain unlink ../lessons -y",
    "brain link ../lessons -y",
    "brain accept -y",
    "brain move data -y",
    "brain join ../other -y",
    "doctor --fix",
]
# These name a file to write or read, which the tests keep outside the project.
FILE_ARGUMENTS = {"exported": "../../exported", "saved": "../../saved"}


@pytest.fixture
def project(machine):
    """The main workspace, with a stored session. All commands run in it."""
    machine.talk("the beaver 海狸")
    machine.talk("the marmot", workspace="other")
    machine.workspace("lessons")
    machine.current_folder = machine.workspace()
    return machine.workspace()


def snapshot(folder):
    """Modification times also give away a file that was written and removed again."""
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def stored_ids(machine):
    machine.run("sync")
    return machine.exported()[0]["packageId"], machine.ask("pin", "old")["id"]


def test_no_command_writes_into_a_project(machine, project):
    git(project, "init")
    before = snapshot(project.parent)
    commands = every_command(*stored_ids(machine)) + [line.split() for line in MORE_COMMANDS]
    for command in commands:
        if command[0] not in TREE_COMMANDS and "--watch" not in command:
            machine.run(*[FILE_ARGUMENTS.get(argument, argument) for argument in command])
            assert snapshot(project.parent) == before, command
    remove_cache()
    machine.run("forget", "--everything", "-y")
    assert snapshot(project.parent) == before


def test_no_tool_writes_into_a_project(machine, project):
    before = snapshot(project.parent)
    calls = every_tool_call(*stored_ids(machine)) | {"memory_use": {"id": "note-000000000000"}}
    assert calls.keys() == TOOLS.keys()
    with DirectClient(project) as client:
        refused = {tool for tool, arguments in calls.items() if "error" in client.call(tool, **arguments)}
    assert refused == {"memory_sediment", "memory_use"}  # The workspace has no tree.
    assert snapshot(project.parent) == before


def test_a_tree_writes_only_its_notes_and_issues(machine, project):
    for command in every_command(*stored_ids(machine)):
        if command[0] in TREE_COMMANDS:
            machine.run(*command)
    with DirectClient(project) as client:
        note_id = client.call("memory_sediment", content="lodges")["id"]
        assert "error" not in client.call("memory_use", id=note_id)
    assert {path.name for path in project.iterdir()} == {"MEMORY.md", "memory"}


def test_a_copy_of_a_project_carries_no_memory(machine, project):
    stored_ids(machine)
    shutil.copytree(project, project.with_name("copy"))
    assert machine.found("beaver", workspace="copy") == []


def test_a_repository_can_be_cloned_into_a_workspace(machine, project):
    origin = machine.workspace("origin")
    git(origin, "init")
    git(origin, "commit", "--allow-empty", "-m", "first")
    stored_ids(machine)
    git(project, "clone", origin, ".")
    assert machine.found("beaver") == ["s1"]
