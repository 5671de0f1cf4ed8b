"""Tells which DSH session made a tool call.

DSH does not name the caller, but it logs a call before sending it. So the caller is one of the sessions whose log has
this very call open, that is, without a result yet. Only a script's calls are logged after they are sent.
"""

from app.core.hosts.caller_rule import (
    AMBIGUOUS,
    CALL_TIMEOUT_MS,
    FILE_TIME_SLACK_MS,
    FLUSH_SECONDS,
    UNKNOWN,
    CallerRule,
    CallerT,
    Lookup,
    OpenCall,
    Request,
    TooEarly,
    wait_or_refuse,
)

# With the `ptc` preset, the model calls other tools from scripts that this tool runs.
SCRIPT_TOOL = "run_code"
# A script that has been open for longer was left behind by a host that crashed.
SCRIPT_TIMEOUT_MS = 600_000


class DshCallerRule(CallerRule):
    def is_client(self, request: Request) -> bool:
        return request.client.startswith("dsh")

    def identify(self, lookup: Lookup[CallerT]) -> CallerT:
        request = lookup.request
        calls_since = max(lookup.server_started, request.time - CALL_TIMEOUT_MS)
        scripts_since = max(lookup.server_started, request.time - SCRIPT_TIMEOUT_MS)
        written_since_ns = (scripts_since - FILE_TIME_SLACK_MS) * 1_000_000
        active_logs = [log for log in lookup.logs() if log.modified_ns >= written_since_ns]
        open_calls = lookup.open_calls(active_logs, calls_since)

        matching = [call for call in open_calls if call.time >= calls_since and call.matches(request)]
        if not matching:
            wait_or_refuse(lookup.waited, UNKNOWN)

        # The request may come from a script in another session, whose log does not show it yet.
        script_paths = {call.log.path for call in open_calls if call.time >= scripts_since and _is_memory_script(call)}
        matching_paths = {call.log.path for call in matching}
        if lookup.waited < FLUSH_SECONDS and script_paths - matching_paths:
            raise TooEarly

        caller = lookup.caller_of_logs([call.log for call in matching])
        if not caller:
            wait_or_refuse(lookup.waited, AMBIGUOUS)
        if len(matching) == 1 and not script_paths:
            # A call is sent only once, so a later request with the same arguments is not this call.
            lookup.close_call(matching[0])
        return caller


def _is_memory_script(call: OpenCall) -> bool:
    """Return whether the call runs a script that may use our tools."""
    return call.name == SCRIPT_TOOL and "memory" in str(call.arguments)
