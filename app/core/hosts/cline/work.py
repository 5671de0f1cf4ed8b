"""Reads how one of Cline's tool calls ended, what it changed, and the tokens of a request."""

import re
from typing import Any

from app.core.hosts.asking import text_in
from app.core.hosts.cline.schema import Block
from app.core.hosts.endings import Ending
from app.core.hosts.model_calls import count_in, tokens_with_cache
from app.core.hosts.values import parse_arguments
from app.core.records import Tokens

# Part of the error of a call that was refused or interrupted.
_NOT_FINISHED = re.compile(
    r"""
    denied [ ] by [ ] user | was [ ] not [ ] approved | requires [ ] approval | disabled [ ] by [ ] policy
    | (?:Command|operation) [ ] was [ ] aborted | execution [ ] was [ ] interrupted
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A line of an edit's diff has its sign, and then its number.
_CHANGED_LINE = re.compile(r"^([+-])\d+: ", re.MULTILINE)
_LEFT_OUT = re.compile(
    r"^\.\.\. diff truncated \((?P<removed>\d{1,9}) more removed, (?P<added>\d{1,9}) more", re.MULTILINE
)


def ending(result: Block, output: str) -> Ending:
    """A call can run several commands, and has failed if one of them has."""
    if result.is_error:
        return "refused" if _NOT_FINISHED.search(output) else "failed"
    errors = [text_in(entry, "error") for entry in _entries(result) if entry.get("success") is False]
    if not errors:
        return "passed"
    return "refused" if all(_NOT_FINISHED.search(error) for error in errors) else "failed"


def changed_lines(result: Block) -> dict[str, tuple[int, int]] | None:
    for entry in _entries(result):
        operation, _colon, path = text_in(entry, "query").partition(":")
        diff = text_in(entry, "result").partition("```diff\n")[2]
        if operation == "edit" and diff:
            signs = _CHANGED_LINE.findall(diff)
            left_out = _LEFT_OUT.search(diff) or {"added": "0", "removed": "0"}
            return {path: (signs.count("+") + int(left_out["added"]), signs.count("-") + int(left_out["removed"]))}
    return None


def tokens_in(metrics: Any) -> Tokens | None:
    return tokens_with_cache(
        prompt=count_in(metrics, "inputTokens"),
        output=count_in(metrics, "outputTokens"),
        cache_read=count_in(metrics, "cacheReadTokens"),
        cache_write=count_in(metrics, "cacheWriteTokens"),
    )


def _entries(result: Block) -> list[dict[str, Any]]:
    """Return a built-in tool's entry for each command or file. A single one is logged as JSON text."""
    content = decoded_content(result.content)
    return [entry for entry in (content if isinstance(content, list) else [content]) if isinstance(entry, dict)]


def decoded_content(content: Any) -> Any:
    is_entry = isinstance(content, str) and content.startswith(('{"query":', '{"error":'))
    return parse_arguments(content) if is_entry else content
