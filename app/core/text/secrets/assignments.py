"""Finds secrets by the name they are given, in code, configuration, command-line flags and prose.

In `DB_PASSWORD=hunter2`, the name is "DB_PASSWORD", the connector is "=" and the value is "hunter2". The cue is "pass":
a string that is quick to search for, and that shows where such a name may be.
"""

import re
import string
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from app.core.text.secrets import named_values, words
from app.core.text.secrets.connectors import CONNECTOR, Context, certainty_of
from app.core.text.secrets.finder import Finder, Secret, compiled, text_before
from app.core.text.secrets.names import CHINESE_KEY_NAMES, CHINESE_PASSWORD_NAMES, Role, classify_name_after
from app.core.text.secrets.values import MAX_EXAMINED_CHARS


class _Value(NamedTuple):
    """The position of a value, without its quotes."""

    start: int
    end: int
    quoted: bool


# The name of a secret contains one of these.
_ENGLISH_CUES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "pepper", "psk", "_salt")
# "pin" is part of too many words to be a cue by itself.
_PIN_CUES = ("pin=", "pin:", "pin is", "pin for", "pin code", "pin码", "pin 码")
# What follows the cue in a name. The empty group `name_end` records where the name ends.
_REST_OF_NAME = r"[\w-]{0,40}(?P<name_end>)(?![\w-])"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"

# The last group that matches is the value without its quotes.
_QUOTED_VALUE = r"""(?x)
    [bruLN@]? (?P<quote> \\{0,4} (?:"{3}|["'`]) )             # "value", b'value', \"value\"
    (?P<plain> (?:[^\\\n]|\\.){0,4096}? ) (?P=quote)
  | [“‘「『] (?P<typeset> [^“‘「『”’」』\n]{1,200} ) [”’」』]  # “value”, 「value」
  | \*\* (?P<bold> [!-)+-~]{1,200} ) \*\*                     # **value**
"""
# A quote, which may be escaped, or else the empty string.
_OPENING_QUOTE = r"""\\{0,4}["'`]|"""
# Where a value without quotes ends.
_END_OF_ANY_VALUE = r"""
    [^!-~] | ["'`]      # a space, a character outside ASCII or a quote
  | </ | \]\]> | \)?\]\(  # a closing tag, or the middle of a Markdown link
  | \\[nr"'\\]          # an escaped line end, quote or backslash
  | && | :?(?<!\*)\*\*(?![!-~])  # the next command, or the end of bold text
"""
# A value also ends before the next parameter, as in "…&user=" or "…;Server=".
_END_OF_VALUE = rf"(?ax) (?!\w) (?: {_END_OF_ANY_VALUE} | [;&,|] [\w ]{{1,30}} [=:] )"
# The value of an environment variable has no parameters after it, only other variables.
_END_OF_VARIABLE = rf"(?ax) (?!\w) (?: {_END_OF_ANY_VALUE} | [;&,] [ ]? [A-Z][A-Za-z_ ]{{1,30}} = )"
# Where quotes enclose one variable with its value, the value may have spaces: docker run -e "NAME=a b"
_QUOTED_VARIABLE_STARTS = ('Environment="', ' -e "', '--env "', 'set "', '- "')
# A double quote, a character outside printable ASCII, or an escaped line end or quote.
_END_OF_QUOTED_VARIABLE = r'[^ !#-~]|\\[n"]'
_TRAILING_PUNCTUATION = ".,;:)]}\\"
# ${DB_PASSWORD:-value} in a shell, or ${DB_PASSWORD:value} in Spring.
_VARIABLE_WITH_DEFAULT = r"""["']?\$\{[\w.]{1,60}:[-=]?(?P<default>[^\s{}?$][^\s{}]{2,100})\}"""
# The connectors after which prose may go on, as in "password hashing" or "the password is expiring".
_PROSE_FORMS = ("verb", "space", "adjacent")
# What the value of a name such as `key` must begin with to be random.
_LONG_VALUE = r"[“‘「『]?[!-~]{16}"
_CAPITALISED_WORD = r"[A-Z][a-z]+(?:-[a-z]+)?"
# Shows that a password is part of a login: a setting such as "user: bob", or a word such as "db". The setting's value
# must start with a lower-case letter or a digit, since a capitalised one is likely to be a label.
_LOGIN_SETTING = r"""(?i:user|name|login|mail|host|ssid)["']? ?[:=] ?["']?[a-z\d]|(?i:db|sql|root|admin|smtp|wifi)"""

_MIN_VALUE_CHARS = 3
# The shortest start of a value that counts when an ellipsis follows it. A shorter one only shows which key is meant.
_MIN_CUT_VALUE_CHARS = 16
# How many names inside a harmless value are checked for values of their own. Each check reads the rest of it again.
_MAX_NAMES_IN_VALUE = 2
# How much of the text around a value is read to decide whether it is a secret.
_CHARS_BEFORE_CUE = 60
_CHARS_AFTER_VALUE = 20


def _find_named_secrets(pattern: str, text: str, lowered: str) -> Iterator[Secret]:
    position = 0
    names_in_value = 0
    while match := compiled(pattern, re.ASCII).search(lowered, position):
        is_in_same_value = position > 0 and not compiled(_END_OF_VALUE).search(text, position, match.end())
        names_in_value = names_in_value + 1 if is_in_same_value else 0
        # What was taken for a connector may include the next name.
        position = match.end("name_end")
        if names_in_value > _MAX_NAMES_IN_VALUE:
            continue
        if secret := _secret_after(match, text):
            position = secret.end
            yield secret


def _secret_after(match: re.Match[str], text: str) -> Secret | None:
    """Returns the value that follows a matched name and connector, if it is a secret."""
    before, name_text = _split_at_name(match, text)
    name = classify_name_after(before, name_text)
    if name is None:
        return None
    if name.role is Role.LOOKUP and not compiled(_LONG_VALUE).match(text, match.end()):
        # A name such as `key` with a short value is the commonest case, so it is ruled out early.
        return None

    is_variable = name_text.isupper() and not before.endswith(("?", "&", ";"))
    end_pattern = _END_OF_VARIABLE if is_variable else _END_OF_VALUE
    if is_variable and before.endswith(_QUOTED_VARIABLE_STARTS):
        end_pattern = _END_OF_QUOTED_VARIABLE
    start, end, quoted = _value_at(text, match.end(), end_pattern)
    value = text[start : min(end, start + MAX_EXAMINED_CHARS)]
    after = text[end : end + _CHARS_AFTER_VALUE]
    is_abbreviated = after.startswith(("...", "…")) and len(value) < _MIN_CUT_VALUE_CHARS and name.kind != "password"
    if len(value) < _MIN_VALUE_CHARS or is_abbreviated:
        return None
    if match.lastgroup in _PROSE_FORMS and not quoted and words.is_descriptive(value):
        return None

    if match["sign"] == ":" and _is_label(value, name_text, before):
        return None

    certainty = certainty_of(match, Context(before=before, name=name_text, after=after, quoted=quoted))
    if certainty is None:
        return None
    if not named_values.is_secret(value, name, certainty, quoted):
        return None
    # Only a secret is read to its end, so that no text is read twice.
    if not quoted:
        end = _unquoted_value_end(text, start, len(text), end_pattern)
    return Secret(start, end, name.kind)


def _is_label(value: str, name: str, before: str) -> bool:
    """Returns whether an entry such as `"password": "Obligatoire"` holds a label or a message, in any language."""
    if not compiled(_CAPITALISED_WORD).fullmatch(value) or name.isupper() or not name.isascii():
        return False
    return not words.is_pinyin(value) and not compiled(_LOGIN_SETTING).search(before + name)


def _split_at_name(match: re.Match[str], text: str) -> tuple[str, str]:
    """Returns the text shortly before the name that contains a matched cue, and the name in its original case."""
    before = text_before(text, match.start(), _CHARS_BEFORE_CUE)
    from_cue = text[match.start() : match.end("name_end")]
    if not from_cue.isascii():
        # Chinese has no word boundaries, so the cue is the whole name.
        return before, from_cue
    before_name = before.rstrip(_NAME_CHARACTERS)
    if before_name.endswith("\\") and before.startswith("n", len(before_name)):
        # The "n" belongs to an escaped line end.
        before_name += "n"
    return before_name, before[len(before_name) :] + from_cue


def _value_at(text: str, start: int, end_pattern: str) -> _Value:
    if variable := compiled(_VARIABLE_WITH_DEFAULT).match(text, start):
        return _Value(variable.start("default"), variable.end("default"), quoted=True)
    if quoted := compiled(_QUOTED_VALUE).match(text, start):
        assert quoted.lastgroup
        return _Value(quoted.start(quoted.lastgroup), quoted.end(quoted.lastgroup), quoted=True)
    # There is an opening quote if the closing one was cut off.
    opening_quote = compiled(_OPENING_QUOTE).match(text, start)
    assert opening_quote
    start = opening_quote.end()
    limit = min(len(text), start + MAX_EXAMINED_CHARS)
    end = _unquoted_value_end(text, start, limit, end_pattern)
    return _Value(start, end, quoted=bool(opening_quote[0]) and end == len(text))


def _unquoted_value_end(text: str, start: int, limit: int, end_pattern: str) -> int:
    """Returns where a value without quotes ends, leaving out the punctuation of the text around it."""
    stop = compiled(end_pattern).search(text, start, limit)
    candidate = text[start : stop.start() if stop else limit]
    # An ellipsis is kept because it marks a placeholder.
    value = candidate if candidate.endswith("...") else candidate.rstrip(_TRAILING_PUNCTUATION)
    end = start + len(value)
    for opening, closing in ("()", "[]", "{}"):
        if candidate.startswith(closing, len(value)) and value.count(opening) > value.count(closing):
            # This bracket closes one inside the value.
            return end + 1
    return end


def _finders() -> dict[str, Finder]:
    name_patterns = {cue: cue + _REST_OF_NAME for cue in _ENGLISH_CUES}
    for cue in CHINESE_PASSWORD_NAMES + CHINESE_KEY_NAMES:
        name_patterns[cue] = f"{cue}(?P<name_end>)"
    for cue in _PIN_CUES:
        name_patterns[cue] = f"pin(?P<name_end>)(?={cue.removeprefix('pin')})(?: code| ?码)?"
    return {cue: partial(_find_named_secrets, pattern + CONNECTOR) for cue, pattern in name_patterns.items()}


# Each finder under its cue, the string that a lower-cased text must contain for it to be run.
FINDERS = _finders()
