"""Reads what the result of a tool call tells in Gemini CLI, and in Qwen Code, which descends from it."""

import re
from typing import Any

from app.core.hosts.asking import fields_in
from app.core.hosts.base import LogEvent
from app.core.hosts.model_calls import count_in
from app.core.records import Outcome

SHELL_TOOL = "run_shell_command"
_OUTCOMES: dict[str, Outcome] = {"success": "passed", "error": "failed"}
# The result of a call that was refused or interrupted.
_REFUSED = re.compile(
    r"""
    \[Operation [ ] Cancelled\]
    | Tool [ ] execution [ ] (?: for [ ] ".*" [ ] )? (?: denied | blocked | requires [ ] user [ ] confirmation )
    | Command [ ] was [ ] cancelled [ ] by [ ] user
    """,
    re.VERBOSE,
)
_RUNNING = re.compile(
    r"""
    Command [ ] (?: moved [ ] to | is [ ] running [ ] in ) [ ] background
    | Background [ ] (?:shell|command) [ ] started
    | Foreground [ ] command [ ] "
    """,
    re.VERBOSE,
)
_TIMEOUT_OPENINGS = ("Command was automatically cancelled", "Command timed out")
# The labelled lines that come before a command's output, and the label of the output itself.
_HEADING = re.compile(
    r"""
    (?: (?: Executed [ ] )? Command: [ ] .*? \n )??
    (?: Directory: [ ] [^\n]* \n )?
    (?: Output [^:\n]* | Stdout ) : [ ]
    """,
    re.VERBOSE | re.DOTALL,
)
# The labelled lines that follow it. Gemini CLI leaves out those that have no value.
_TRAILER = re.compile(
    r"""
    (?: \n (?: Execution [ ] )? Error: [ ] \(none\) )?
    (?: \n (?: Exit [ ] Code | Signal | Background [ ] PIDs | Process [ ] Group [ ] PGID ) : [ ] .* )+
    """,
    re.VERBOSE,
)
# A line of the trailer that shows a failure.
_BAD_END = re.compile(r"^(?:Exit Code|Signal): (?!0$|\(none\)).*", re.MULTILINE)
# Qwen Code may add notices after the trailer, so it is looked for in this many characters at the end.
TRAILER_WITHIN_CHARS = 4000


def set_outcome(result: LogEvent, *, tool: str, status: str) -> None:
    """Set a result's outcome, and take the host's labels out of a command's output."""
    text = result.text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    result.refused = status == "cancelled" or bool(_REFUSED.match(text))
    if result.refused or _RUNNING.match(text):
        return
    result.outcome = _OUTCOMES.get(status, "")
    if tool != SHELL_TOOL:
        return
    output, trailer = _split_trailer(text)
    heading = _HEADING.match(output)
    bad_ends = _BAD_END.findall(trailer)
    result.text = "\n".join([output[heading.end() :] if heading else output, *bad_ends])
    if bad_ends or text.startswith(_TIMEOUT_OPENINGS):
        result.outcome = "failed"


def changed_lines(path: str, display: Any) -> dict[str, tuple[int, int]] | None:
    """Return the lines that the model changed, from what the person was shown of an edit."""
    counts = fields_in(display, "diffStat")
    if not counts:
        return None
    added = count_in(counts, "model_added_lines", "ai_added_lines")
    removed = count_in(counts, "model_removed_lines", "ai_removed_lines")
    return {path: (added, removed)}


def _split_trailer(text: str) -> tuple[str, str]:
    trailers = list(_TRAILER.finditer(text, max(len(text) - TRAILER_WITHIN_CHARS, 0)))
    if not trailers:
        return text, ""
    last = trailers[-1]
    return text[: last.start()] + text[last.end() :], last[0]
