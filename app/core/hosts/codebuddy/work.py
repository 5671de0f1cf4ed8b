"""Reads how one of CodeBuddy's tool calls ended, and the tokens of a request."""

import re
from typing import Any

from app.core.hosts.asking import fields_in
from app.core.hosts.base import LogEvent
from app.core.hosts.codebuddy.schema import ProviderData, Record, ToolResult
from app.core.hosts.model_calls import count_in, tokens_with_cache
from app.core.records import Tokens

SHELL_TOOLS = ("Bash", "PowerShell")
_REFUSAL = re.compile(r"(?:Error: )?(?:Permission to .* has been denied|User declined|User rejected)", re.DOTALL)
# A command's result. Older versions put the command first.
_COMMAND_RESULT = re.compile(
    r"""
    (?: Command: [ ] .*? \n )??
    Stdout: [ ] (?P<stdout> .* ) \n
    Stderr: [ ] (?P<stderr> .* ) \n
    (?P<ending> Exit [ ] Code: [ ] (?P<code> \S+ ) )
    """,
    re.VERBOSE | re.DOTALL,
)


def set_outcome(result: LogEvent, record: Record, source: ProviderData) -> None:
    """Set a result's outcome, and take the host's labels out of a command's output."""
    details = source.tool_result or ToolResult()
    response = details.raw_response if isinstance(details.raw_response, dict) else {}
    result.refused = bool(source.skip_run or response.get("interrupted") or _REFUSAL.match(result.text))
    if result.refused:
        return
    if details.error or response.get("is_error") or record.status == "incomplete":
        result.outcome = "failed"
    elif record.name not in SHELL_TOOLS:
        result.outcome = "passed"
    if record.name not in SHELL_TOOLS:
        return

    exit_code = response.get("exitCode")
    if parts := _COMMAND_RESULT.match(result.text):
        streams = [stream for stream in (parts["stdout"], parts["stderr"]) if stream != "(empty)"]
        result.text = "\n".join(streams if parts["code"] == "0" else [*streams, parts["ending"]])
        exit_code = parts["code"] if exit_code is None else exit_code
    if str(exit_code).removeprefix("-").isdecimal():
        result.outcome = "passed" if str(exit_code) == "0" else "failed"


def tokens_in(usage: Any, provider_usage: Any) -> Tokens | None:
    """Take the counts that CodeBuddy has made uniform, and those that the model's provider sent."""
    usage = usage or provider_usage
    cache_read = count_in(usage, "cache_read_input_tokens") or _cache_read(provider_usage)
    cache_write = count_in(usage, "cache_creation_input_tokens") or _cache_write(provider_usage)
    return tokens_with_cache(
        prompt=count_in(usage, "input_tokens", "prompt_tokens"),
        output=count_in(usage, "output_tokens", "completion_tokens"),
        cache_read=cache_read,
        cache_write=cache_write,
    )


def _cache_read(provider_usage: Any) -> int:
    cached = count_in(fields_in(provider_usage, "prompt_tokens_details"), "cached_tokens")
    return cached or count_in(provider_usage, "cache_read_input_tokens", "prompt_cache_hit_tokens")


def _cache_write(provider_usage: Any) -> int:
    return count_in(provider_usage, "cache_creation_input_tokens", "prompt_cache_write_tokens")
