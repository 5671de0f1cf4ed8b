"""Keeps the secrets of a tool call out of its result, which may repeat them where no rule recognizes them."""

import re
from collections.abc import Collection

from app.core.hosts import tool_calls
from app.core.hosts.base import LogEvent
from app.core.text.hidden import MARK, MARK_START
from app.core.text.secrets.redact import secret_ranges

SECRET_MARK = f"{MARK_START}secret]"
# A secret shorter than this counts only as a word of its own.
MIN_DISTINCT_CHARS = 6


def secrets_of(call: LogEvent) -> set[str]:
    """Return each line of each secret in a call's arguments."""
    texts = [text for _kind, text in tool_calls.actions(call)]
    if isinstance(call.arguments, dict):
        texts += [f"{name}: {value}" for name, value in call.arguments.items()]
    elif call.arguments:
        texts.append(str(call.arguments))
    secrets = [text[start:end] for text in texts for start, end in secret_ranges(text)]
    return {line.strip() for secret in secrets for line in secret.splitlines() if line.strip()}


def without_secrets(redacted: str, secrets: Collection[str]) -> str:
    """Return a redacted text with a mark in place of each of these secrets too."""
    present = sorted((secret for secret in secrets if secret in redacted), key=len, reverse=True)
    if not present:
        return redacted
    pattern = "|".join([f"(?P<mark>{MARK.pattern})", *map(_expression_of, present)])
    return re.sub(pattern, lambda match: match["mark"] or SECRET_MARK, redacted)


def _expression_of(secret: str) -> str:
    escaped = re.escape(secret)
    return escaped if len(secret) >= MIN_DISTINCT_CHARS else f"(?<![A-Za-z0-9]){escaped}(?![A-Za-z0-9])"
