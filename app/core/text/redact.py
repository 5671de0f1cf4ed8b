"""Replaces secrets with `[REDACTED:kind]`.

Every stored byte passes through here, so patterns run only where a plain substring search finds a cue, and each
reads a bounded stretch or consumes what it reads. That keeps the time linear.
"""

from app.core.text.secret_names import named_secrets
from app.core.text.secret_places import placed_secrets
from app.core.text.secret_shapes import shaped_secrets


def redact(text: str) -> str:
    # İ is the one character whose lower case is longer, which would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    secrets = [*shaped_secrets(text, lowered), *placed_secrets(text, lowered), *named_secrets(text, lowered)]
    if not secrets:
        return text
    # The sort is stable, so a shape, which says most about a secret, names it.
    secrets.sort(key=lambda secret: secret[0])
    pieces, done = [], 0
    for start, end, kind in secrets:
        if start >= done:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]
