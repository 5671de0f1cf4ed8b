"""Writes logs as DSH does, so that the demo and the tests go through the real pipeline."""

import uuid
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from app.core.hosts.dsh.files import NEWEST_FORMAT, USUAL_LOG
from app.core.records import Tokens

CONTEXT_WINDOW = 100_000
DEFAULT_STEP_MS = 20_000
DEFAULT_MODEL = "deepseek-v4-flash"


class DshWriter:
    """Writes the log of one session."""

    def __init__(self, root: Path, workspace: Path | str, session: str, time: int, **header: Any) -> None:
        """`header` has further fields for the log's first line."""
        self.session = session
        # The time of the latest record, in milliseconds. It moves on by `step` before each message.
        self.time = time
        self.step = DEFAULT_STEP_MS
        # The model that the replies come from.
        self.model = DEFAULT_MODEL
        self.path = root / "sessions" / f"--{Path(workspace).name}--" / session / USUAL_LOG
        self._seq = 0

        self.path.parent.mkdir(parents=True, exist_ok=True)
        usual_header = {
            "type": "session",
            "version": NEWEST_FORMAT,
            "id": session,
            "createdAt": time,
            "cwd": str(workspace),
        }
        self._append_frame(usual_header | header)
        self.event("request/context", contextWindow=CONTEXT_WINDOW)

    def event(self, kind: str, **data: Any) -> None:
        self._append_frame({"type": kind, "seq": self._seq, "time": self.time, "data": data})
        self._seq += 1

    def user(self, text: str, id: str = "", kind: str = "user") -> None:
        """Log a prompt. With a `kind` other than "user", it is logged as text that the host injected."""
        self.time += self.step
        self.event("user/message", id=id or _new_id(), role="user", source={"kind": kind}, content=_blocks(text))

    def assistant(
        self, text: str, id: str = "", reasoning: str = "", pressure: float = 0.1, tokens: Tokens | None = None
    ) -> None:
        """Log a reply. Without `tokens`, its input is the share `pressure` of the context window."""
        self.time += self.step
        tokens = tokens or Tokens(input=round(pressure * CONTEXT_WINDOW))
        usage = {
            "inputTokens": tokens.input,
            "outputTokens": tokens.output,
            "cacheReadTokens": tokens.cache_read,
            "cacheWriteTokens": tokens.cache_write,
        }
        message = {
            "id": id or _new_id(),
            "source": {"kind": "model", "model": self.model},
            "content": _blocks(reasoning, "reasoning") + _blocks(text),
        }
        self.event("assistant/message", message=message, usage=usage)

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Log a tool call, and return its id."""
        call_id = _new_id()
        self.event("tool/call", callId=call_id, name=name, arguments=msgspec.json.encode(arguments).decode())
        return call_id

    def result(self, call_id: str, output: str, *, is_error: bool = False) -> None:
        """Log a call's result. `is_error` says that the tool itself failed, which a command's exit code does not."""
        message = {"source": {"kind": "tool", "callId": call_id}, "content": _blocks(output), "isError": is_error}
        self.event("tool/result", message=message)

    def command(self, command: str, output: str = "", exit_code: int = 0) -> None:
        """Log a shell command and its result."""
        output = output or "(no output)"
        if exit_code:
            output = f"{output.rstrip()}\n[exit code: {exit_code}]"
        self.result(self.call("bash", {"command": command}), output)

    def edit(self, path: Path | str, old: str, new: str, error: str = "") -> None:
        """Log the replacement of a text in a file, and its result. With an `error`, the edit fails."""
        call_id = self.call("edit", {"file_path": str(path), "old_string": old, "new_string": new})
        output = f"Error: {error}" if error else f"The file {path} has been updated successfully."
        self.result(call_id, output, is_error=bool(error))

    def turn(self, prompt: str, reply: str, pressure: float = 0.1) -> None:
        self.user(prompt)
        self.assistant(reply, pressure=pressure)
        self.event("turn/end")

    def _append_frame(self, record: dict[str, Any]) -> None:
        line = msgspec.json.encode(record) + b"\n"
        with self.path.open("ab") as file:
            file.write(zstandard.ZstdCompressor(write_checksum=True).compress(line))


def _blocks(text: str, block_type: str = "text") -> list[dict[str, str]]:
    return [{"type": block_type, "text": text}] if text else []


def _new_id() -> str:
    return str(uuid.uuid4())
