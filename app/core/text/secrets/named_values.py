"""Decides what kind of secret a name holds, and whether the value given to it really is one."""

from typing import NamedTuple

from app.core.text.secrets import values
from app.core.text.secrets.connectors import Certainty
from app.core.text.secrets.finder import compiled

CHINESE_PASSWORD_NAMES = ("密码", "密碼", "口令", "授权码")

# These patterns read names, which `classify_name` converts to snake_case by replacing each word boundary.
_WORD_BOUNDARY = r"(?<=[a-z])(?=[A-Z])|-"
_HARMLESS_NAME = r"""(?x)
    (?:^|_)(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|row|object|s3|host|ssh|gpg|site)_key
  | (?:^|_)(?:page|next|continuation|sync|[be]os|pad|unk|max|min|num|per|cancellation)_token
  | (?:^|_)(?:first|second|render|test|tests|proxy|fastcgi|uwsgi|grpc|multi|low|high)_pass$
  | oldpwd  # the shell's previous directory
"""
_PASSWORD_NAME = r"""(?x)
    pass(?:word|wd|phrase|code)$
  | pwd$
  | (?:^|_|db|require|store|key|ssh) (?:pass|pw)$  # db_pass and storepass, but not bypass
"""
_SECRET_KEY_NAME = (
    r"(?:api|access|secret|private|app|auth|master|signing|encryption|license|account|subscription|client)_?key"
)
_SECRET_TOKEN_NAME = r"(?:api|access|auth|refresh|bot|secret|private|session|bearer)_?token"
_MAX_PREVIOUS_WORD_CHARS = 20

# These patterns read values.
_ENDS_WITH_WORD = r"[-_][a-z]{3,}$"
_LETTERS_AND_DIGITS = r"(?=.*\d)(?=.*[A-Za-z])[\w.+/=:@!#-]+$"
_LOOKUP_KEY = r"""(?x)
    [0-9a-f]{40}$ | [0-9a-f]{64}$  # a hash
  | .*[0-9a-f]{8}-                 # a UUID
  | .*: | .*=[^=]                  # several fields, such as user:42
"""
# Signs of a label or a message, such as "Password must have 8 characters".
_MESSAGE = r"""(?ix)
    pass(?:word|phrase) | secret | token | key
  | \b (?:the|is|not|must|required|invalid|enter|please|at[ ]least) \b
  | ^\s | \s$  # a fragment of a longer string
  | [{|]       # a template or a validation rule
"""
_DISTINCTIVE_IN_CHINESE = r"(?=.*\d)[!-~]{6,}$"
_DISTINCTIVE_IN_ENGLISH = r"(?=.*\d)(?=.*[A-Za-z])[^\s=(/]{7,}$"

_MIN_PASSWORD_CHARS = 4
_MIN_AMBIGUOUS_PASSWORD_CHARS = 6
# The shortest keys, tokens and other secrets that are not passwords.
_MIN_KEY_CHARS = 8
_MIN_LITERAL_KEY_CHARS = 6


class NameClass(NamedTuple):
    """What a name says about its value."""

    # The label in the redaction mark.
    kind: str
    # Whether the name is also used for things that are not secret, as `key` is and `api_key` is not.
    ambiguous: bool


def classify_name(name: str, before: str) -> NameClass | None:
    """Returns what a name holds, or None if it is known not to hold a secret. `before` is the text before it."""
    if name in CHINESE_PASSWORD_NAMES:
        return NameClass("password", ambiguous=False)
    if not name.isascii():
        # 凭证 also means a voucher.
        return NameClass("secret", ambiguous=name == "凭证")

    snake_name = compiled(_WORD_BOUNDARY).sub("_", name).lower()
    if snake_name in ("key", "token"):
        # In prose the previous word is part of the name, as in "API key" or "cache key".
        previous_word = before[-_MAX_PREVIOUS_WORD_CHARS:].lower().rstrip().rpartition(" ")[2]
        snake_name = f"{previous_word}_{snake_name}"

    if compiled(_HARMLESS_NAME).search(snake_name):
        return None
    if compiled(_PASSWORD_NAME).search(snake_name):
        return NameClass("password", ambiguous=name == "pass")
    if snake_name.endswith("key"):
        return NameClass("api-key", ambiguous=not compiled(_SECRET_KEY_NAME).search(snake_name))
    if snake_name.endswith("token"):
        is_secret_token = name.isupper() or compiled(_SECRET_TOKEN_NAME).search(snake_name)
        return NameClass("token", ambiguous=not is_secret_token)
    if snake_name.endswith(("pass", "pw")):
        return None
    return NameClass("secret", ambiguous=not snake_name.endswith("secret"))


def is_secret(value: str, name_class: NameClass, certainty: Certainty, quoted: bool) -> bool:
    """Returns whether the value given to a name is a secret."""
    if values.is_placeholder(value) or values.is_ordinary(value):
        return False
    if values.is_location(value):
        # Base64 can look like a path, but then its last segment is random.
        last_segment = value.rpartition("/")[2]
        if not values.is_random(last_segment):
            return False
    if not quoted and _is_code_or_flag(value, certainty):
        return False
    if name_class.ambiguous:
        return _is_secret_under_ambiguous_name(value, name_class.kind, certainty)
    return _is_secret_under_clear_name(value, name_class.kind, certainty)


def is_distinctive(value: str, name: str) -> bool:
    """Returns whether a value looks enough like a secret to count when only its position ties it to the name."""
    pattern = _DISTINCTIVE_IN_ENGLISH if name.isascii() else _DISTINCTIVE_IN_CHINESE
    return values.is_random(value) or bool(compiled(pattern).match(value))


def _is_code_or_flag(value: str, certainty: Certainty) -> bool:
    is_flag = value.startswith("-") and certainty is not Certainty.LITERAL
    if not is_flag and not values.is_code(value):
        return False
    # A random string can resemble either by chance. With a dot in it, it is taken for an attribute.
    return "." in value or not values.is_random(value)


def _is_secret_under_ambiguous_name(value: str, kind: str, certainty: Certainty) -> bool:
    """Judges the value of a name such as `key` or `token`, where the value itself has to look like a secret."""
    if values.is_random(value):
        return not (kind == "api-key" and compiled(_LOOKUP_KEY).match(value))
    if kind == "api-key":
        return False
    # Values such as `gpt-4o-mini` and `cl100k_base` are the names of things.
    if certainty is not Certainty.LITERAL and compiled(_ENDS_WITH_WORD).search(value):
        return False
    min_chars = _MIN_AMBIGUOUS_PASSWORD_CHARS if kind == "password" else _MIN_KEY_CHARS
    if len(value) < min_chars or not compiled(_LETTERS_AND_DIGITS).match(value):
        return False
    return not values.is_variable(value)


def _is_secret_under_clear_name(value: str, kind: str, certainty: Certainty) -> bool:
    """Judges the value of a name such as `password` or `api_key`, which holds nothing but secrets."""
    is_literal = certainty is Certainty.LITERAL
    is_stated = certainty is Certainty.STATED
    if " " in value or not value.isascii():
        return kind == "password" and is_literal and _is_passphrase(value)
    min_key_chars = _MIN_LITERAL_KEY_CHARS if is_literal else _MIN_KEY_CHARS
    if kind != "password" and len(value) < min_key_chars:
        return False
    if is_literal:
        # A value such as DB_PASSWORD is the name of an environment variable.
        return not (value.isupper() and values.is_variable(value))
    if values.is_wordlike(value):
        return is_stated and kind in ("password", "secret") and not values.is_variable(value)
    if len(value) < _MIN_PASSWORD_CHARS:
        return False
    return is_stated or values.is_random(value) or not values.is_variable(value)


def _is_passphrase(value: str) -> bool:
    """Returns whether a value with spaces or Chinese in it is a password, rather than a label or a message."""
    if compiled(_MESSAGE).search(value):
        return False
    if value.isascii():
        return True
    # Chinese labels and messages about passwords contain 密, or have no run of letters or digits.
    return "密" not in value and bool(compiled(r"[A-Za-z0-9]{3}").search(value))
