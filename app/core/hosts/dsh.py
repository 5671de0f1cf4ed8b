"""DSH (DeepSeek Harness): `sessions/<project>/<session>/session[.vN].jsonl[.zstd]`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from msgspec import Raw, Struct

from app.core.clock import LATEST_MS
from app.core.hosts.base import Host, LogEvent, LogHeader, Parser, UnreadableLog, parse_arguments, token_sum, valid_time
from app.core.hosts.lines import all_lines
from app.core.i18n import _

NEWEST_FORMAT = 4
LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(\.zstd)?")


class _Header(Struct, rename="camel"):
    type: str
    version: int = 0
    id: str = ""
    created_at: float = 0
    cwd: str | None = None
    origin: str | None = None
    parent_session: str | None = None
    is_seeded: bool = False
    seed_length: int | None = None


class _Record(Struct, gc=False):
    type: str
    seq: int = -1
    time: float = -1
    data: Raw = Raw(b"{}")


class _Attachment(Struct):
    name: str | None = None


class _Block(Struct, gc=False):
    type: str
    text: str = ""
    content: "list[_Block] | str" = ""
    attachment: _Attachment | None = None


class _Origin(Struct, rename="camel", gc=False):
    kind: str = ""
    call_id: str = ""


class _Message(Struct, gc=False):
    id: str = ""
    content: list[_Block] | str = ""
    source: _Origin = msgspec.field(default_factory=_Origin)


class _Reply(Struct, gc=False):
    message: _Message
    usage: Any = None


class _Data(Struct, rename="camel", gc=False):
    """The fields of all the small events."""

    call_id: str = ""
    sub_call_id: str = ""
    name: str = ""
    arguments: Any = None
    title: str | None = None
    context_window: int | None = None
    error: Any = None
    inherited: bool = False


_record = msgspec.json.Decoder(_Record).decode
_message = msgspec.json.Decoder(_Message).decode
_reply = msgspec.json.Decoder(_Reply).decode
_data = msgspec.json.Decoder(_Data).decode


def _text(content: list[_Block] | str, kind: str = "text") -> str:
    if isinstance(content, str):
        return content if kind == "text" else ""
    # Before format 4, a tool's output is nested in a tool-result block.
    return "\n".join([text for b in content if (text := b.text if b.type == kind else _text(b.content, kind))])


class DshParser(Parser):
    inherited_lines: int = 0
    inherited_seqs: int = 0
    window: int = 0

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = _record(line)
        if record.type == "request/context":
            self.window = _data(record.data).context_window or self.window
        elif record.type == "session/title":
            return [LogEvent("title", "", valid_time(record.time), _data(record.data).title or "")]
        elif (read := _READERS.get(record.type)) and not self._inherited(record):
            return list(read(self, record, valid_time(record.time)))
        return ()

    def _inherited(self, record: _Record) -> bool:
        return self.line <= self.inherited_lines or 0 <= record.seq < self.inherited_seqs

    def _user(self, record: _Record, time: int) -> Iterator[LogEvent]:
        message = _message(record.data)
        id = message.id or f"user-{time}"
        text = _text(message.content)
        if message.source.kind == "user":
            if text.strip():
                yield LogEvent("user", id, time, text)
            if self.detail and not isinstance(message.content, str):
                if names := [b.attachment.name for b in message.content if b.attachment and b.attachment.name]:
                    yield LogEvent("other", f"{id}#attachments", time, "\n".join(names), "attachments")
        elif self.detail and message.source.kind != "compact-checkpoint":
            # A compaction summary retells earlier turns, which may have been muted or forgotten.
            yield LogEvent("other", id, time, text, message.source.kind)

    def _assistant(self, record: _Record, time: int) -> Iterator[LogEvent]:
        reply = _reply(record.data)
        id = reply.message.id or f"assistant-{time}"
        if self.detail and (reasoning := _text(reply.message.content, "reasoning")):
            yield LogEvent("reasoning", f"{id}#reasoning", time, reasoning)
        if (text := _text(reply.message.content)).strip():
            yield LogEvent("assistant", id, time, text)
        if reply.usage and self.window:
            tokens = token_sum(reply.usage, "inputTokens", "cacheReadTokens", "cacheWriteTokens")
            yield LogEvent("pressure", "", time, tokens=tokens, window=self.window)

    def _call(self, record: _Record, time: int) -> Iterator[LogEvent]:
        data = _data(record.data)
        call_id = data.sub_call_id or data.call_id
        arguments = parse_arguments(data.arguments) if isinstance(data.arguments, str) else data.arguments
        yield LogEvent("tool-call", call_id, time, "", data.name, call_id, arguments)

    def _result(self, record: _Record, time: int) -> Iterator[LogEvent]:
        message = _reply(record.data).message
        call_id = message.source.call_id
        yield LogEvent("tool-result", f"{call_id}#result", time, _text(message.content), "", call_id)

    def _script_result(self, record: _Record, time: int) -> Iterator[LogEvent]:
        call_id = _data(record.data).sub_call_id
        yield LogEvent("tool-result", f"{call_id}#result", time, _text(_message(record.data).content), "", call_id)

    def _compaction(self, record: _Record, time: int) -> Iterator[LogEvent]:
        if not _data(record.data).error:
            yield LogEvent("compaction", "", time)

    def _turn_end(self, record: _Record, time: int) -> Iterator[LogEvent]:
        yield LogEvent("turn-end", "", time)


_READERS = {
    "user/message": DshParser._user,
    "assistant/message": DshParser._assistant,
    "tool/call": DshParser._call,
    "tool/ptc-dispatch-start": DshParser._call,
    "tool/result": DshParser._result,
    "tool/ptc-dispatch": DshParser._script_result,
    "compaction/end": DshParser._compaction,
    "turn/end": DshParser._turn_end,
}


class _WorkspaceRow(Struct):
    path: str = ""
    title: str = ""


class _Tables(Struct):
    workspaces: dict[str, _WorkspaceRow] = {}


class _Global(Struct, rename="camel"):
    archived_session_ids: set[str] = set()


class _WorkspaceFile(Struct, rename={"shared": "global"}):
    shared: _Global = msgspec.field(default_factory=_Global)
    tables: _Tables = msgspec.field(default_factory=_Tables)


class Dsh(Host):
    host = "dsh"
    label = "DSH"
    root_variable = "DSH_HOME"
    root_name = ".dsh"
    log_folders: ClassVar = {"sessions": 2}
    parser_type = DshParser
    cwd_is_workspace = True
    usual_log = f"session.v{NEWEST_FORMAT}.jsonl.zstd"

    def pick_logs(self, names: list[str]) -> list[str]:
        """An upgrade leaves the old file beside the new one."""
        logs = [(int(match[1] or 0), name) for name in names if (match := LOG_NAME.fullmatch(name))]
        return [max(logs)[1]] if logs else []

    def header(self, path: str) -> LogHeader | None:
        if not (header := _read_header(path)):
            return None
        is_subagent = header.origin == "subagent"
        started = int(min(max(header.created_at, 0), LATEST_MS))
        return LogHeader(header.id, header.cwd or "", started, is_subagent, (header.parent_session or "") * is_subagent)

    def start(self, path: str, header: LogHeader) -> Parser | None:
        own = _read_header(path)
        if own and own.seed_length is not None:
            return DshParser(session=header.session, inherited_seqs=own.seed_length)
        inherited = _last_inherited_line(path) if own and (own.parent_session or own.is_seeded) else 0
        if own and own.is_seeded and not inherited:
            return None  # the parent's events are still being copied
        return DshParser(session=header.session, inherited_lines=inherited)

    def archived_sessions(self, root: Path) -> set[str]:
        return _workspace_file(root).shared.archived_session_ids

    def workspace_names(self, root: Path) -> dict[str, str]:
        return {row.path: row.title for row in _workspace_file(root).tables.workspaces.values()}


def _read_header(path: str) -> _Header | None:
    if (line := next(all_lines(path, require_line=True), None)) is None:
        return None
    try:
        header = msgspec.json.decode(line, type=_Header)
    except (ValueError, RecursionError):
        header = _Header("")
    if header.type == "session" and header.version > NEWEST_FORMAT:
        raise UnreadableLog(
            _("It has DSH log format {version}; the newest known is {known}. Update Memory Calendar.").format(
                version=header.version, known=NEWEST_FORMAT
            )
        )
    if header.type != "session" or not header.id:
        raise UnreadableLog(_("It is damaged or not a DSH log: it does not start with a session header."))
    return header


def _last_inherited_line(path: str) -> int:
    last = 0
    for number, line in enumerate(all_lines(path), 1):
        if b"end-seed" in line:
            try:
                record = _record(line)
                if record.type == "session/end-seed" and _data(record.data).inherited:
                    last = number
            except (ValueError, RecursionError):
                continue  # reported when the line is parsed
    return last


def _workspace_file(root: Path) -> _WorkspaceFile:
    """It only names and hides things, so a missing or half-written one is no problem."""
    try:
        return msgspec.json.decode((root / "storages/workspace.json").read_bytes(), type=_WorkspaceFile)
    except (OSError, ValueError, RecursionError):
        return _WorkspaceFile()
