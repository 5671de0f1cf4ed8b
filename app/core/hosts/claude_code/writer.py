"""Writes logs as Claude Code does, so that the demo goes through the real pipeline."""

import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from app.core.records import Tokens

DEFAULT_STEP_MS = 20_000
MODEL = "claude-sonnet-4-5"


class ClaudeCodeWriter:
    """Writes the log of one session."""

    def __init__(self, root: Path, workspace: Path, session: str, time: int, branch: str) -> None:
        # The time of the latest record, in milliseconds. It moves on by `step` before each message.
        self.time = time
        self.step = DEFAULT_STEP_MS
        # What each of the following model calls uses.
        self.tokens = Tokens()
        self.path = root / "projects" / f"-{workspace.name}" / f"{session}.jsonl"
        self._common_fields = {"sessionId": session, "cwd": str(workspace), "gitBranch": branch}
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def user(self, text: str) -> None:
        self.time += self.step
        self._message({"role": "user", "content": text})

    def assistant(self, text: str) -> None:
        self.time += self.step
        self._reply({"type": "text", "text": text})

    def command(self, command: str, output: str = "", exit_code: int = 0) -> None:
        """Log a shell command and its result."""
        if exit_code:
            output = f"Exit code {exit_code}\n{output}"
        self._use_tool("Bash", {"command": command}, output, is_error=bool(exit_code))

    def edit(self, path: Path, old: str, new: str) -> None:
        """Log the replacement of a text in a file, and its result."""
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        self._use_tool("Edit", arguments, f"The file {path} has been updated successfully.", is_error=False)

    def title(self, title: str) -> None:
        self._append({"type": "ai-title", "aiTitle": title})

    def _use_tool(self, name: str, arguments: dict[str, str], output: str, *, is_error: bool) -> None:
        call_id = f"toolu_{uuid.uuid4().hex}"
        self._reply({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": is_error}
        self._message({"role": "user", "content": [result]})

    def _reply(self, block: dict[str, Any]) -> None:
        usage = {
            "input_tokens": self.tokens.input,
            "output_tokens": self.tokens.output,
            "cache_read_input_tokens": self.tokens.cache_read,
            "cache_creation_input_tokens": self.tokens.cache_write,
        }
        message_id = f"msg_{uuid.uuid4().hex}"
        self._message({"role": "assistant", "id": message_id, "model": MODEL, "content": [block], "usage": usage})

    def _message(self, message: dict[str, Any]) -> None:
        timestamp = datetime.fromtimestamp(self.time / 1000, UTC).isoformat(timespec="milliseconds")
        record = {"type": message["role"], "uuid": str(uuid.uuid4()), "timestamp": timestamp, "message": message}
        self._append(record | self._common_fields)

    def _append(self, record: dict[str, Any]) -> None:
        with self.path.open("ab") as file:
            file.write(msgspec.json.encode(record) + b"\n")
