"""Finds the tool calls that the model makes from JavaScript.

Codex logs each such call when it ends, as an item or, in the legacy format, as an event. That format has no event for
a command, so there a command is known only if the script spells it out.
"""

import re
from typing import Any
from zlib import crc32

from msgspec import Struct

from app.core.hosts.asking import fields_in, text_in, texts_in
from app.core.hosts.base import LogEvent, tool_call, tool_result
from app.core.hosts.codex.results import add_item_ending
from app.core.hosts.codex.schema import texts_of

COMMAND_TYPES = ("CommandExecution", "exec_command_end")
EDIT_TYPES = ("FileChange", "patch_apply_end")
MCP_TYPES = ("McpToolCall", "mcp_tool_call_end")
CALL_TYPES = frozenset(COMMAND_TYPES + EDIT_TYPES + MCP_TYPES)
# The id of a call from a script starts with this.
CALL_ID_PREFIX = "exec-"
MAX_REMEMBERED_COMMANDS = 32
COMMAND_IN_SCRIPT = re.compile(
    r"""
    \b tools \. (?: exec_command | shell_command ) \s* \( \s* \{
    [^{}]{0,400}?                                           # other arguments
    \b (?: cmd | command ) ["']? \s* : \s*
    (?P<quote> ["'`] ) (?P<text> (?> (?: \\. | (?! (?P=quote) ) [^\\] )* ) ) (?P=quote)
    """,
    re.VERBOSE | re.DOTALL,
)
# An escape in a JavaScript string. A run of \uXXXX is one match, so that surrogate pairs are decoded together.
ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)
ESCAPED_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


class Scripts(Struct, omit_defaults=True, gc=False):
    # The id of the call whose script is running.
    running: str = ""
    # Whether the current turn is in the format that logs every command.
    logs_commands: bool = False
    # Checksums of the latest commands that were read from scripts, and have not been logged since.
    commands_read: list[int] = []

    def start(self, call: LogEvent) -> list[LogEvent]:
        """Take note of a call that runs a script. Return the commands in it, unless they will be logged."""
        self.running = call.call_id
        if self.logs_commands or not isinstance(call.arguments, str):
            return []
        events = []
        for number, match in enumerate(COMMAND_IN_SCRIPT.finditer(call.arguments)):
            command = ESCAPE.sub(_unescaped, match["text"])
            self.commands_read = [*self.commands_read, crc32(command.encode())][-MAX_REMEMBERED_COMMANDS:]
            call_id = f"{call.call_id}/{number}"
            events.append(tool_call(call_id, call.time, name="exec_command", arguments={"cmd": command}))
        return events

    def made_call(self, call_id: str) -> bool:
        """Return whether a script made this call.

        The model's direct calls are logged in the same way, but have already been read from their response items.
        """
        return bool(call_id) and (bool(self.running) or call_id.startswith(CALL_ID_PREFIX))

    def call_events(self, call_id: str, fields: dict[str, Any], time: int) -> list[LogEvent]:
        """Return the call and the result that an item or event of one of the `CALL_TYPES` stands for."""
        if fields["type"] in COMMAND_TYPES:
            if self._was_read(texts_in(fields, "command")) or text_in(fields, "source") == "unified_exec_interaction":
                return []
            call = tool_call(call_id, time, name="exec_command", arguments={"cmd": fields.get("command")})
            output = text_in(fields, "aggregated_output")
        elif fields["type"] in EDIT_TYPES:
            call = tool_call(call_id, time, name="apply_patch", arguments=_patch_headings(fields_in(fields, "changes")))
            output = text_in(fields, "stdout") + text_in(fields, "stderr")
        else:
            invocation = fields_in(fields, "invocation") or fields
            name = f"mcp__{text_in(invocation, 'server')}__{text_in(invocation, 'tool')}"
            call = tool_call(call_id, time, name=name, arguments=invocation.get("arguments"))
            result = fields_in(fields, "result")
            output = "\n".join(texts_of((fields_in(result, "Ok") or result).get("content")))
        ending = tool_result(call_id, time, output)
        add_item_ending(ending, fields)
        return [call, ending]

    def _was_read(self, command: list[str]) -> bool:
        """Return whether the command was already read from its script. If so, it is taken off `commands_read`."""
        checksum = crc32(command[-1].encode()) if command else None
        if checksum not in self.commands_read:
            return False
        self.commands_read.remove(checksum)
        return True


def _patch_headings(changes: dict[str, Any]) -> str:
    """Return the lines with which a patch names these files."""
    lines = []
    for path, change in changes.items():
        verb = {"add": "Add", "delete": "Delete"}.get(text_in(change, "type"), "Update")
        lines.append(f"*** {verb} File: {path}")
        if new_path := text_in(change, "move_path"):
            lines.append(f"*** Add File: {new_path}")
    return "\n".join(lines)


def _unescaped(escape: re.Match[str]) -> str:
    character = escape[0][1]
    if len(escape[0]) > len(r"\n"):
        return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", errors="replace")
    return ESCAPED_CHARACTERS.get(character, character)
