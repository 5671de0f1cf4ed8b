"""Which shell commands are our own."""

import pytest

from app.core.hosts import tool_calls
from app.core.hosts.base import tool_call


def shell(command):
    return tool_call("c1", 0, name="Bash", arguments={"command": command})


@pytest.mark.parametrize(
    "command",
    [
        "memory-calendar search kiwi",
        "cd app && LANG=C ~/bin/memory-calendar search 'kiwi' | head",
        r'& "C:\Program Files\memory-calendar.exe" search kiwi',
        "timeout 5 uvx --from ./memory-calendar memory-calendar search kiwi",
        'bash -lc "memory-calendar search kiwi"',
        'echo "$(memory-calendar search kiwi)"',
        "memory-calendar pins; memory-calendar tree search kiwi",
    ],
)
def test_our_own_command_is_a_search_and_no_action(command):
    assert tool_calls.own_tool(shell(command))
    assert tool_calls.searched_words(shell(command)) == "kiwi"
    assert tool_calls.actions(shell(command)) == []


@pytest.mark.parametrize(
    "command",
    [
        "git -C memory-calendar status",
        "cd memory-calendar && make",
        "pip install memory-calendar httpx",
        "uv run --project memory-calendar pytest",
        'git commit -m "Mend it; memory-calendar search is slow"',
        "grep -rn memory-calendar docs",
        "./old-memory-calendar search kiwi",
        "echo 'unfinished memory-calendar",
    ],
)
def test_a_command_that_only_names_us_is_an_action(command):
    assert not tool_calls.own_tool(shell(command))
    assert tool_calls.actions(shell(command)) == [("command", command)]
