"""Tells what a tool call did, whichever host made it."""

import re
from typing import Literal

from app.core.hosts import HOSTS
from app.core.hosts.base import LogEvent
from app.core.hosts.own_command import own_commands

# An event does not say which host it came from, so a name is looked up among the tools of all hosts.
SHELL_TOOLS = frozenset(name.lower() for host in HOSTS.values() for name in host.tools.shell)
EDIT_TOOLS = frozenset(name.lower() for host in HOSTS.values() for name in host.tools.edit)
PATCH_TOOLS = frozenset(name.lower() for host in HOSTS.values() for name in host.tools.patch)
SCRIPT_TOOLS = frozenset(name for host in HOSTS.values() for name in host.tools.script)

# The name of one of Memory Calendar's MCP tools.
OWN_TOOL = re.compile(
    r"""
    (?: ^ | __ | \. | calendar[_-] )  # hosts put the server's name in front, as in mcp__memory__memory_search
    (?P<tool> memory_ (?:search|timeline|report|read|expand|pin|pins|unpin|checkpoint|sediment|use) )
    $
    """,
    re.VERBOSE,
)
# Matches a script that calls one of those tools, or runs `memory-calendar` with a subcommand.
OWN_IN_SCRIPT = re.compile(r"""__memory_|memory-calendar(?:\.exe)?[\\'"]* +[a-z]""")
PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
MOVED_FILE = re.compile(r"^\*\*\* Move to: (.+)$", re.MULTILINE)
# A shell command that applies a patch. Codex takes it as a call of its patch tool.
PATCH_IN_SHELL = re.compile(r"\s*(?:cd [^\n&]+&&\s*)?apply_?patch\b[^\n]*\n?\*\*\* Begin Patch")


def own_tool(call: LogEvent) -> str:
    """Return a tool's name if the call uses Memory Calendar, even from a shell or a script, and otherwise ""."""
    if match := OWN_TOOL.search(call.name):
        return match["tool"]
    if call.name in SCRIPT_TOOLS and OWN_IN_SCRIPT.search(_script(call)):
        return call.name
    command = next(own_commands(shell_command(call)), None)
    return f"memory_{command.subcommand}" if command else ""


def searched_words(call: LogEvent) -> str:
    """Return what the call searched memory for, or "" if it is no such search."""
    if match := OWN_TOOL.search(call.name):
        return _wordings(call) if match["tool"] == "memory_search" else ""
    searches = [command for command in own_commands(shell_command(call)) if command.subcommand == "search"]
    return " ".join(word for search in searches for word in search.arguments)


def actions(call: LogEvent) -> list[tuple[Literal["command", "edit"], str]]:
    """Return the shell command that the call ran, or the paths that it edited. Our own commands are left out."""
    name = call.name.lower()
    if name in SHELL_TOOLS:
        command = shell_command(call)
        if PATCH_IN_SHELL.match(command):
            return [("command", command), *_patched_files(command)]
        return [("command", command)] if command and not any(own_commands(command)) else []
    # Some edit tools can also just show a file.
    if name in EDIT_TOOLS and _argument(call, "command") != "view":
        path = _argument(call, "file_path", "filePath", "notebook_path", "path")
        return [("edit", path)] if path else []
    return _patched_files(patch_of(call))


def patch_of(call: LogEvent) -> str:
    """Return the patch that the call applies, or "" if it applies none."""
    if call.name.lower() in PATCH_TOOLS:
        return call.arguments if isinstance(call.arguments, str) else _argument(call, "input", "patch", "patchText")
    command = shell_command(call)
    return command if PATCH_IN_SHELL.match(command) else ""


def _patched_files(patch: str) -> list[tuple[Literal["command", "edit"], str]]:
    return [("edit", path) for path in PATCHED_FILE.findall(patch) + MOVED_FILE.findall(patch)] if patch else []


def _wordings(search: LogEvent) -> str:
    """Return the query of a `memory_search` call, followed by its other wordings."""
    also = search.arguments.get("also") if isinstance(search.arguments, dict) else None
    other_wordings = also if isinstance(also, list) else [also or ""]
    return " ".join([_argument(search, "query"), *map(str, other_wordings)]).strip()


def _script(call: LogEvent) -> str:
    """Return a script call's arguments as text, or "" if it is a call to another host's shell tool of that name."""
    return "" if shell_command(call) else str(call.arguments)


def shell_command(call: LogEvent) -> str:
    """Return the command that the call runs, or "" if it is no call to a shell."""
    return _argument(call, "command", "cmd") if call.name.lower() in SHELL_TOOLS else ""


def _argument(call: LogEvent, *names: str) -> str:
    """Return as text the first of the named arguments that has a value, or "" if none has."""
    if isinstance(call.arguments, dict):
        for name in names:
            if value := call.arguments.get(name):
                return _command_line(value) if isinstance(value, list) else str(value)
    return ""


def _command_line(words: list[object]) -> str:
    """Join a command's words. Of one like ["bash", "-lc", "make"], return only what the shell is to run."""
    if len(words) > 1 and words[1] in ("-lc", "-c"):
        return str(words[-1])
    return " ".join(str(word) for word in words)
