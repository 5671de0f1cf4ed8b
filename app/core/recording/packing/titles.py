"""Makes the title that a host gave a session safe to store.

A "mark" is the `[REDACTED:…]` that stands for a secret in a redacted text.
"""

from app.core.text.hidden import MARK
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line
from app.core.text.titles import is_useless_title

MAX_HOST_TITLE_CHARS = 200


def safe_title(title: str, redacted_prompt: str) -> str:
    """Return the title redacted, on one line and of limited length, or "" if it says nothing.

    A host may make the title by cutting off the first prompt in the middle of a secret, and no pattern recognizes
    the start of a secret alone. Such a title is replaced by the redacted prompt, up to and including that secret.
    """
    title = one_line(redact(title), MAX_HOST_TITLE_CHARS)
    prompt = one_line(redacted_prompt, MAX_HOST_TITLE_CHARS * 2)
    for mark in MARK.finditer(prompt):
        before_secret = prompt[: mark.start()]
        through_secret = prompt[: mark.end()]
        if not title.startswith(through_secret) and _runs_into_secret(title, before_secret):
            return through_secret
    # A title with a mark must replace the one in older packs, which may still show the secret.
    if not MARK.search(title) and is_useless_title(title, redacted_prompt):
        return ""
    return title


def _runs_into_secret(title: str, before_secret: str) -> bool:
    """Return whether the title repeats the prompt up to a secret, and then goes on."""
    if title == before_secret or not title.startswith(before_secret):
        return False
    if before_secret:
        return True
    # The prompt starts with the secret, so there is no text to compare. Only a single ASCII word can be part of it.
    return title.isascii() and " " not in title
