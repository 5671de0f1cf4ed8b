"""Tells from the logs at which moment of which session an agent makes a pin. When in doubt, a pin gets no origin."""

import re
from collections.abc import Collection

from app.core.callers.lookup import Caller, HostLookup, newest
from app.core.callers.open_calls import OpenCalls
from app.core.hosts import tool_calls
from app.core.hosts.asking import text_in
from app.core.hosts.base import tool_call
from app.core.hosts.caller_rule import CALL_TIMEOUT_MS, Log, OpenCall, Request
from app.core.hosts.own_command import own_commands
from app.core.records import PinOrigin
from app.core.store.store import Store

# A session that has logged nothing for this long runs no command. A command may wait a while to be approved.
MAX_IDLE_MS = 30 * 60_000
# Hosts name the session to the commands that it runs, in variables whose names have these endings.
SESSION_VARIABLE_ENDINGS = ("_SESSION_ID", "_THREAD_ID")
# The characters that a shell's quoting may add to a text.
_QUOTING = re.compile(r"""[\s'"`\\]""")


def origin_of_tool_call(store: Store, logs: Collection[Log], session: str, text: str) -> PinOrigin:
    """Return the origin of a pin that a known session makes over MCP: its call in the log, or else this moment."""
    now = store.clock.now()
    own_logs = newest(log for log in logs if session in log.path)
    calls = OpenCalls().find(own_logs, since=now - CALL_TIMEOUT_MS)
    times = [call.time for call in calls if call.time and _is_pin_tool(call, text)]
    return PinOrigin(session, max(times, default=now))


def origin_of_command(store: Store, logs: Collection[Log], text: str) -> PinOrigin | None:
    """Return the origin of a pin that this process makes as the `pin` command, or None unless one session runs it.

    That session's log has an unanswered command that pins this very text. Failing that, the environment names the
    session, which is in the middle of a turn. The environment alone is not enough, because a terminal may inherit it.
    """
    now = store.clock.now()
    since = now - MAX_IDLE_MS
    active_logs = newest(log for log in logs if log.modified_ns >= since * 1_000_000)
    open_calls = OpenCalls()
    calls = [call for call in open_calls.find(active_logs, since) if _is_pin_command(call, text)]
    if calls:
        moments = [(call.log, call.time or now) for call in calls]
    else:
        named_logs = _logs_named_by_environment(store, active_logs)
        moments = [(log, now) for log in open_calls.logs_in_a_turn(named_logs, since)]

    callers = [_caller_of(store, log, logs) for log, _time in moments]
    caller = callers[0] if callers else None
    if not caller or any(other != caller for other in callers):
        return None
    if not caller.sessions or caller.is_left_out or not caller.workspace.records:
        return None
    return PinOrigin(caller.sessions[0], max(time for _log, time in moments))


def _is_pin_tool(call: OpenCall, text: str) -> bool:
    return call.name.endswith("memory_pin") and text_in(call.arguments, "text") == text


def _is_pin_command(call: OpenCall, text: str) -> bool:
    """Whether the call runs `pin` with this text as an argument, or spells it out for standard input."""
    command_line = tool_calls.shell_command(tool_call(call.id, call.time, name=call.name, arguments=call.arguments))
    wanted = _unquoted(text)
    for command in own_commands(command_line):
        if command.subcommand != "pin" or not wanted:
            continue
        if wanted in map(_unquoted, command.arguments):
            return True
        if "-" in command.arguments and wanted in _unquoted(command_line):
            return True
    return False


def _unquoted(text: str) -> str:
    return _QUOTING.sub("", text)


def _logs_named_by_environment(store: Store, logs: list[Log]) -> list[Log]:
    environment = store.folders.environment
    named = {value for name, value in environment.items() if name.endswith(SESSION_VARIABLE_ENDINGS) and value}
    candidates = [log for log in logs if any(session in log.path for session in named)]
    return [log for log in candidates if _session_of(log) in named]


def _session_of(log: Log) -> str:
    header = log.source.header(log.path)
    return header.session if header else ""


def _caller_of(store: Store, log: Log, all_logs: Collection[Log]) -> Caller | None:
    now = store.clock.now()
    request = Request(tool="memory_pin", arguments={}, meta={}, client="", time=now, roots=[])
    lookup = HostLookup(
        log.source, request, store=store, all_logs=all_logs, open_calls=OpenCalls(), waited=0, server_started=now
    )
    return lookup.caller_of_log(log)
