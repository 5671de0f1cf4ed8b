"""Makes a host's title safe to store."""

import re

from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line

HOST_TITLE_CHARS = 200
_MARK = re.compile(r"\[REDACTED:[a-z-]+\]")


def safe_title(title: str, redacted_prompt: str) -> str:
    """A host may have cut the title from the prompt inside a secret, whose start alone no pattern knows."""
    title = one_line(redact(title), HOST_TITLE_CHARS)
    prompt = one_line(redacted_prompt, HOST_TITLE_CHARS * 2)
    for mark in _MARK.finditer(prompt):
        before = prompt[: mark.start()]
        if title.startswith(before) and title != before and not title.startswith(prompt[: mark.end()]):
            rest = title.removeprefix(before)
            if before or (rest.isascii() and " " not in rest):
                return prompt[: mark.end()]
    return title
