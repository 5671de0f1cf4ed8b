"""Finds the values that look like secrets by themselves, and keeps those with a hint nearby.

A hint is a word such as "password" or "login" (see `hints`).
This covers what has no fixed form, such as "I changed the password, it's now …" or `login("me", "…")`.
"""

import string
from collections.abc import Iterator

from app.core.text.secrets import hints, values
from app.core.text.secrets.appearance import Appearance, appearance_of
from app.core.text.secrets.finder import Secret, compiled, text_before
from app.core.text.secrets.names import ends_with_secret_variable
from app.core.text.secrets.words import has_code_word

# A table for `bytes.translate` that maps letters and signs to "a", digits to "0", the other characters of a value to
# "-" and all else to a space. Searching the result is much quicker than searching the text.
_CLASSES = {"a": string.ascii_letters + "!@#$%^&*_", "0": string.digits, "-": "-+/.:=~"}
_CLASS_OF = {ord(character): ord(label) for label, characters in _CLASSES.items() for character in characters}
_CLASS_MASK = bytes(_CLASS_OF.get(code, ord(" ")) for code in range(256))
_DIGIT = ord("0")
_LETTER = ord("a")
# Matches in text that was translated with `_CLASS_MASK`.
_DIGIT_NEXT_TO_LETTER = rb"0(?:a|(?<=a0))"
# Rules out most names with a number, such as "utf8_decode", before anything slower is tried.
_ENOUGH_DIGITS_OR_SIGN = r"\d\d\d|\d[A-Za-z]|[!@#$%^&*+~]"

# A value within a word such as `user:value` or `name=value`.
_VALUE = r"""(?x)
    (?! (?<=:) - )                   # not the dash of ${NAME:-value}
    (?: (?!&\w{1,30}=) [^:=] ){7,}   # up to a separator or the next parameter
    (?: ={1,2} (?![^.]) )?           # the padding of base64
"""
# The "user/" of `user/password`.
_AFTER_USER_NAME = r"[\w.@-]{2,40}/(?=[^/]{7,}$)"
# Has all that a password policy asks for: both cases, a digit and a sign.
_DISTINCTIVE_PASSWORD = r"""(?x)
    (?= .* [A-Z] ) (?= .* [a-z] ) (?= .* \d ) (?= .* [!@#$%^&*] )
    (?! .* @[0-9a-f]{6,8}$ | .* [a-z]\$ (?: \d\d? | [A-Z][a-z]{2,}\w* )$ )  # not a Java object or inner class
    (?= .* [!@#$] | .* \d .* \d ) (?! .* A-Z )                              # not a formula or a class of characters
    [A-Za-z\d] [\w!@#$%^&*+-]{7,}
"""
# Is built the way people build passwords, and seldom the way they name models, builds or users.
_MADE_UP_PASSWORD = r"""(?x)
    [A-Za-z][a-z]{2,}
    (?: [_.]? \d{3,8} (?! (?:ms|px|[kmg]b|hz|bit|fps)$ ) [A-Za-z]{2,3}  # kite2042xq
      | [!@$%^&*] \d+ [A-Za-z]{0,3}                       # kite@42
      | \d+ (?=[!@#$%^&*]) )                                            # kite42!
    [!@#$%^&*]{0,2}
  | [A-Z][a-z]{2,} _ \d{3,8} [a-z]{0,2}                                 # Kite_2042
"""
# A word and a long number, which also name hosts and databases, count only at the end of a Wi-Fi network's settings.
_NUMBERED_WORD = r"[A-Za-z][a-z]{3,}\d{3,8}[A-Za-z]?"
_WIFI_SETTINGS = r"(?:wi-?fi[:：]|ssid|wpa|airport)[^\n]*$"
# Matches the text before a value that is in a URL, or that follows a backslash.
_INSIDE_URL_OR_ESCAPE = r"://\S*$|[?&]\w+=$|\\$"
# The rest of a string, where the value that begins it ended at a bracket or the like.
_REST_OF_STRING = r"""[^\s"'`\\]{1,200}(?=["'`])"""
# Has the length of a record's id, a SHA-1 or SHA-256 hash, or a UUID.
_COULD_BE_ID = r"(?i)(?:0x)?(?:[0-9a-f]{16,24}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}-[0-9a-f-]{27})"
# A random value that is part of a name or a path, or is an id with a prefix: req_…, uploads/…
_NAMED_THING = r"[A-Za-z][a-z]{2,}[-_/.]|[A-Z\d]+_\w+_|0x[0-9a-fA-F]{40}$|pk_|AAAA|MII"
# The commonest words that mix letters and digits. Ruling them out first saves time.
_COMMON_NON_SECRET = r"""(?x)
    [0-9a-f]{7,15} | \#[0-9a-f]{6,8}                # a short hash or a colour
  | -?\d+ \. \d+ [a-z]{1,4}                         # a measure
  | -p\d+ | \d{4}-\d\d-\d\dT\d\d                    # a port option, or a date and its hour
  | [\w./-]* [a-z\d] \. [a-z]{1,4} (?: :\d+ ){0,2}  # a file
  | [\w.@~/-]{0,80} / [a-z_]{3,} / [^A-Z:=]*        # a path
"""
# What separates the items of a list.
_BETWEEN_ITEMS = r"""["']?(?:,\s{0,20}|\s{1,20}- |\r?\n)["']?"""

_MIN_VALUE_CHARS = 7
_MAX_PASSWORD_CHARS = 40
_CHARS_BEFORE = 100
_CHARS_AFTER = 40


def find_hinted_secrets(text: str, lowered: str, ascii_text: bytes) -> list[Secret]:
    """Returns the passwords and keys that have a hint near them. This runs on every text.

    `lowered` and `ascii_text` are the text in lower case and with one byte for each character.
    """
    masked = ascii_text.translate(_CLASS_MASK)
    if _DIGIT not in masked or _LETTER not in masked:
        return []
    find_digit = compiled(_DIGIT_NEXT_TO_LETTER).search
    secrets: list[Secret] = []
    # Numbers before the first letter are skipped at once, which helps in Chinese text.
    end = max(0, masked.find(_LETTER) - 1)
    while digit := find_digit(masked, end):
        start = masked.rfind(b" ", 0, digit.start()) + 1
        end = masked.find(b" ", digit.end())
        if end < 0:
            end = len(text)
        if end - start >= _MIN_VALUE_CHARS and _is_worth_reading(text[start:end]):
            for value_start, value_end in _values_in_word(text, start, end):
                previous = secrets[-1] if secrets else None
                if kind := _kind_of_value(text, lowered, value_start, value_end, previous):
                    secrets.append(Secret(value_start, _end_of_secret(text, value_start, value_end), kind))
    return secrets


def _is_worth_reading(word: str) -> bool:
    return bool(compiled(_ENOUGH_DIGITS_OR_SIGN).search(word)) and not compiled(_COMMON_NON_SECRET).fullmatch(word)


def _values_in_word(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yields the range of each part of a word that could be a value."""
    if start > 0 and text.startswith("\\n", start - 1):
        # The "n" belongs to an escaped line end.
        start += 1
    for match in compiled(_VALUE).finditer(text, start, end):
        value = match[0].rstrip(".")
        value_start = match.start()
        value_end = value_start + len(value)
        if value.endswith("**"):
            # The end of bold text, which may have begun earlier.
            yield value_end - len(value.removeprefix("**")), value_end - 2
        elif value.startswith("//"):
            # Of a URL, only the last segment can be a key.
            yield value_start + value.rindex("/") + 1, value_end
        elif len(value) <= _MAX_PASSWORD_CHARS and (user := compiled(_AFTER_USER_NAME).match(value)):
            yield value_start, value_end
            yield value_start + user.end(), value_end
        else:
            yield value_start, value_end


def _kind_of_value(text: str, lowered: str, start: int, end: int, previous: Secret | None) -> str | None:
    """Returns the kind of secret that a value is, or None. `previous` is the last secret before it."""
    value = text[start : min(end, start + values.MAX_EXAMINED_CHARS)]
    if len(value) < _MIN_VALUE_CHARS or compiled(_COMMON_NON_SECRET).fullmatch(value):
        return None
    appearance = appearance_of(value)
    if appearance < Appearance.PASSWORD:
        return None
    is_random = appearance is Appearance.RANDOM
    is_next_item = is_random and previous and compiled(_BETWEEN_ITEMS).fullmatch(text, previous.end, start)
    before = text_before(lowered, start, _CHARS_BEFORE)
    after = lowered[end : end + _CHARS_AFTER]
    if is_random and _is_key_in_variable(value, text_before(text, start, _CHARS_BEFORE)):
        return "secret"
    if not is_next_item and not hints.has_any_hint(before + after):
        return None
    if "arn:" in before.rpartition(" ")[2]:
        # Part of the name of a resource at AWS, such as arn:aws:kms:…:key/….
        return None
    is_name_in_code = after.startswith(("(", "[", "=", " = ")) or (not is_random and values.is_code(value))
    if is_name_in_code or values.is_harmless(value):
        return None
    if previous and is_next_item:
        return previous.kind
    return _kind_by_hints(value, is_random, before=before, after=after)


def _is_key_in_variable(value: str, before: str) -> bool:
    """Returns whether a random value is assigned to an environment variable, and is no id, path or placeholder."""
    if not before.endswith(("=", '="', "='")) or compiled(_COULD_BE_ID).fullmatch(value):
        return False
    if compiled(_NAMED_THING).match(value) or values.is_harmless(value):
        return False
    return ends_with_secret_variable(before)


def _kind_by_hints(value: str, is_random: bool, before: str, after: str) -> str | None:
    """Returns "secret" or "password" if the text around a value suggests that it is one, or else None."""
    could_be_id = bool(compiled(_COULD_BE_ID).fullmatch(value))
    if is_random and not compiled(_NAMED_THING).match(value) and hints.suggests_key(before, after, could_be_id):
        return "secret"
    if could_be_id or len(value) > _MAX_PASSWORD_CHARS or "/" in value:
        return None
    is_encoded = compiled(_INSIDE_URL_OR_ESCAPE).search(before)
    is_distinctive = bool(compiled(_DISTINCTIVE_PASSWORD).fullmatch(value)) and not is_encoded
    is_made_up = not is_encoded and _is_made_up(value, before=before, after=after)
    is_password = hints.suggests_password(before, after, is_distinctive=is_distinctive, is_made_up=is_made_up)
    return "password" if is_password else None


def _is_made_up(value: str, before: str, after: str) -> bool:
    """Returns whether a value is built like a password that a person chose, such as a word and a number."""
    if compiled(_MADE_UP_PASSWORD).fullmatch(value):
        return not has_code_word(value)
    is_last_field = after[:1] in ("", "\n", ";") and compiled(_WIFI_SETTINGS).search(before)
    return bool(is_last_field and compiled(_NUMBERED_WORD).fullmatch(value)) and not has_code_word(value)


def _end_of_secret(text: str, start: int, end: int) -> int:
    """Extends a secret that begins a string to the string's end."""
    begins_string = text.endswith(("'", '"'), 0, start)
    rest = compiled(_REST_OF_STRING).match(text, end) if begins_string else None
    return rest.end() if rest else end
