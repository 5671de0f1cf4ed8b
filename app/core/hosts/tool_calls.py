"""What a tool call did, whichever host made it."""

import re
from typing import Any, Literal

from app.core.hosts.base import LogEvent

OWN_TOOL = re.compile(
    r"(?:^|__|\.)(memory_(?:search|timeline|read|expand|pin|pins|unpin|checkpoint|sediment|use))$",
)
OWN_COMMAND = re.compile(r"memory-calendar(?:\.exe)?['\"]? +(?:tree +)?([a-z]+)([^|;&\n]*)")
PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
SHELL_TOOLS = frozenset({"bash", "pwsh", "powershell", "shell", "shell_command", "exec_command", "local_shell"})
EDIT_TOOLS = frozenset({"edit", "write", "multiedit", "notebookedit", "str_replace_editor"})


def own_tool(call: LogEvent) -> str:
    """The name of the tool if it is one of ours, also when it is run from a shell or a script."""
    if match := OWN_TOOL.search(call.name):
        return match[1]
    if call.name == "run_code" and "__memory_" in str(call.arguments):
        return "run_code"
    return f"memory_{match[1]}" if (match := OWN_COMMAND.search(_command(call))) else ""


def searched_words(call: LogEvent) -> str:
    """What a call asked memory for; empty for any other call."""
    if own_tool(call) != "memory_search":
        return ""
    typed = OWN_COMMAND.search(_command(call))
    return typed[2] if typed else _argument(call, "query")


def actions(call: LogEvent) -> list[tuple[Literal["command", "edit"], str]]:
    """The shell command that a call ran, or the paths that it edited."""
    name = call.name.lower()
    if name in SHELL_TOOLS:
        command = _command(call)
        return [("command", command)] if command and not OWN_COMMAND.search(command) else []
    if name in EDIT_TOOLS and _argument(call, "command") != "view":
        return [("edit", path)] if (path := _path(call)) else []
    if name == "apply_patch":
        patch = call.arguments if isinstance(call.arguments, str) else _argument(call, "input", "patch")
        return [("edit", path) for path in PATCHED_FILE.findall(patch)]
    return []


def _command(call: LogEvent) -> str:
    return _argument(call, "command", "cmd") if call.name.lower() in SHELL_TOOLS else ""


def _path(call: LogEvent) -> str:
    return _argument(call, "file_path", "notebook_path", "path")


def _argument(call: LogEvent, *names: str) -> str:
    given: dict[str, Any] = call.arguments if isinstance(call.arguments, dict) else {}
    value = next((given[name] for name in names if given.get(name)), "")
    if isinstance(value, list):  # ["bash", "-lc", "make"]
        return str(value[-1]) if value[1:2] in (["-lc"], ["-c"]) else " ".join(map(str, value))
    return str(value)
