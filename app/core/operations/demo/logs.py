"""Writes an invented session as its host would have logged it."""

from datetime import timedelta
from pathlib import Path

from app.core.clock import DAY_MS, Clock
from app.core.hosts import claude_code, dsh
from app.core.hosts.claude_code.writer import ClaudeCodeWriter
from app.core.hosts.dsh.writer import CONTEXT_WINDOW, DshWriter
from app.core.operations.demo.content import DemoSession, DemoStep, DemoTurn
from app.core.records import Tokens

MINUTE_MS = 60_000
# The time between two events of a session.
EVENT_INTERVAL_MS = 70_000
# Today's sessions start this much earlier, so that they have ended by the time the demo is built.
SESSION_LENGTH_MS = 15 * MINUTE_MS
# The invented tokens of a reply follow the lengths of its turn's texts, times these factors.
INPUT_TOKENS_PER_CHAR = 23
OUTPUT_TOKENS_PER_CHAR = 7


def write_log(home: Path, clock: Clock, workspace: Path, session_id: str, session: DemoSession) -> None:
    start = _start_time(session, clock)
    if session.branch:
        root = home / claude_code.HOST.root_location.default
        _write_claude_code(ClaudeCodeWriter(root, workspace, session_id, start, session.branch), workspace, session)
    else:
        root = home / dsh.HOST.root_location.default
        _write_dsh(DshWriter(root, workspace, session_id, start), workspace, session)


def _write_dsh(log: DshWriter, workspace: Path, session: DemoSession) -> None:
    log.step = EVENT_INTERVAL_MS
    for turn in session.turns:
        log.user(turn.user)
        for tool in turn.tools:
            call = log.call(tool.name, tool.arguments)
            log.result(call, tool.output)
        _write_work(log, workspace, turn.work)
        log.assistant(turn.assistant, reasoning=turn.reasoning, tokens=_tokens(turn))
        log.event("turn/end")
        if turn.compaction:
            log.event("compaction/end")
    log.event("session/title", title=session.title)


def _write_claude_code(log: ClaudeCodeWriter, workspace: Path, session: DemoSession) -> None:
    log.step = EVENT_INTERVAL_MS
    for turn in session.turns:
        log.tokens = _tokens(turn)
        log.user(turn.user)
        _write_work(log, workspace, turn.work)
        log.assistant(turn.assistant)
    log.title(session.title)


def _write_work(log: DshWriter | ClaudeCodeWriter, workspace: Path, steps: list[DemoStep]) -> None:
    for step in steps:
        log.time += log.step
        if step.file:
            log.edit(workspace / step.file, step.old, step.new)
        else:
            log.command(step.command, step.output, step.exit_code)


def _tokens(turn: DemoTurn) -> Tokens:
    """Tokens that fill the context window to the turn's pressure, mostly from the cache."""
    context = round(turn.pressure * CONTEXT_WINDOW)
    uncached = min(len(turn.user) * INPUT_TOKENS_PER_CHAR, context)
    return Tokens(input=uncached, output=len(turn.assistant) * OUTPUT_TOKENS_PER_CHAR, cache_read=context - uncached)


def _start_time(session: DemoSession, clock: Clock) -> int:
    hours, minutes = session.at.split(":")
    since_midnight_ms = (int(hours) * 60 + int(minutes)) * MINUTE_MS
    midnight = clock.day_start(clock.today() - timedelta(days=session.days_ago))
    if session.days_ago == 0:
        # Today's sessions are scaled into the part of the day that has passed.
        elapsed_ms = clock.now() - midnight
        since_midnight_ms = since_midnight_ms * elapsed_ms // DAY_MS - SESSION_LENGTH_MS
    return midnight + since_midnight_ms
