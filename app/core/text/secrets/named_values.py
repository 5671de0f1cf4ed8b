"""Decides whether the value given to a name, as in `password: hunter2`, is a secret.

The less clearly the name (its `Role`) and the context (its `Certainty`) point to a secret, the more the value itself
must look like one (its `Appearance`).
"""

from app.core.text.secrets import values, words
from app.core.text.secrets.appearance import Appearance, appearance_of, is_scrambled
from app.core.text.secrets.connectors import Certainty
from app.core.text.secrets.finder import compiled
from app.core.text.secrets.names import Name, Role

_PIN = r"\d{4,8}"
# Values that look generated but are meant to be seen.
_PUBLIC_VALUE = r"""(?x)
    0x[0-9a-fA-F]{40}$         # the address of a wallet or a contract
  | pk[_.-] | AAAA[BCE]        # a publishable key, or a public SSH key
  | (?: req | msg | cus | pi | price | prod | user | org | call | toolu | file | run | evt | acct | sub ) [_-]  # an id
"""
# Values that look random but only identify an entry, when they are given to the name `key`.
_LOOKUP_KEY = r"""(?x)
    (?: [0-9a-f]{16,24} | (?i:[0-9a-f]{40}) | [0-9a-f]{64} | [0-9A-Z]{16,26} )$  # a hash or a record's id
  | .*[0-9a-f]{8}-                                                          # a UUID
  | .*: | .*=[^=] | [A-Za-z][a-z]{2,}[-_/]                                  # several fields, such as user:42
"""
_NUMBER_OF_THREE_DIGITS = r"\d{3}"
_NUMBER_BETWEEN_WORDS = r"[-_.]\d+[-_.]"
# Capitalised words or abbreviations with a number among them: ERC721Enumerable, Secp256k1Key
_TYPE_NAME = r"(?:[A-Z][a-z]*){1,6}\d{1,5}(?:[a-z]\d)?(?:[A-Z][a-z]{2,}){1,4}|(?:[A-Z][a-z]+){2,4}V?\d"
_ERROR_CODE = r"(?:ERR|ERROR|AUTH)[-_A-Z]*\d{3,6}"
# A path in a web application: auth/forgot
_ROUTE = r"[a-z][a-z-]+\d?(?:/[a-z][A-Za-z-]*\d?)+"
_COMMON_PASSWORD = r"(?:Pass(?:word)?|Secret|Admin|Test|User)\d\d?"
_SIGN = r"[!@#$%^&*]"
_SHORT_LABEL = r"[A-Z][a-z]+(?: [A-Za-z]+){1,2}"
_CAMEL_CASE = r"[a-z]+(?:[A-Z][a-z]+)+"
# Has three ASCII letters or digits in a row, and no Chinese word typical of a message, such as "please" or
# "characters".
_CHINESE_PASSWORD = r"(?!.*(?:密|请|位|个|字符))(?=.*[A-Za-z0-9]{3})\S+"

_MIN_PASSWORD_CHARS = 4
# The shortest password that counts when the context is doubtful.
_MIN_DOUBTFUL_PASSWORD_CHARS = 6
# The shortest keys, tokens and other secrets that are not passwords.
_MIN_KEY_CHARS = 8
_MIN_LITERAL_KEY_CHARS = 6
# With digits and signs in it, a value of this length was generated.
_MIN_GENERATED_CHARS = 20
# The shortest word that counts as a secret that is not a password, as in `secret: supersecret`.
_MIN_SECRET_WORD_CHARS = 9


def is_secret(value: str, name: Name, certainty: Certainty, quoted: bool) -> bool:
    """Returns whether the value given to a name is a secret. The caller limits its length."""
    if name.role is Role.PIN:
        return bool(compiled(_PIN).fullmatch(value))
    if (quoted or certainty is Certainty.LITERAL) and name.role is not Role.LOOKUP and is_scrambled(value):
        # Part of it may resemble a placeholder or code by chance.
        return not values.is_pattern_or_location(value)
    appearance = appearance_of(value)
    if not _fits_role(value, appearance, name, certainty) or values.is_harmless(value):
        return False
    if quoted:
        return True
    if name.role is not Role.PASSWORD and certainty is not Certainty.LITERAL and compiled(_TYPE_NAME).fullmatch(value):
        return False
    if not values.is_code(value):
        return True
    # A random string can resemble code by chance. With a dot in it, it is taken for an attribute.
    return appearance is Appearance.RANDOM and "." not in value


def _fits_role(value: str, appearance: Appearance, name: Name, certainty: Certainty) -> bool:
    """Returns whether a value looks like the kind of secret that its name stands for."""
    if name.role is Role.PASSWORD:
        return _is_password(value, appearance, certainty)
    if appearance is Appearance.RANDOM:
        if name.role is Role.LOOKUP and compiled(_LOOKUP_KEY).match(value):
            return False
        return not compiled(_PUBLIC_VALUE).match(value)
    if name.role is Role.LOOKUP:
        return False
    if name.role is Role.POSSIBLE:
        return _is_possible_secret(value, appearance, name.kind, certainty)
    if name.role is Role.SECRET and appearance <= Appearance.IDENTIFIER:
        return _is_chosen_secret(value, appearance, certainty)
    return _is_credential(value, appearance, certainty)


def _is_password(value: str, appearance: Appearance, certainty: Certainty) -> bool:
    """Judges the value of a name such as `password`, which may be anything that a person can type."""
    if certainty <= Certainty.LOOSE:
        if len(value) < _MIN_DOUBTFUL_PASSWORD_CHARS:
            return False
        if certainty is Certainty.POSITIONAL:
            has_digit = any(character.isdigit() for character in value)
            return appearance >= Appearance.NUMBER and has_digit and not value.startswith("-")
        return appearance >= Appearance.NUMBER or (appearance is Appearance.WORDS and words.is_pinyin(value))
    if len(value) < _MIN_PASSWORD_CHARS and certainty is not Certainty.LITERAL:
        return False
    if appearance is Appearance.PHRASE:
        return _is_passphrase(value)
    if certainty is Certainty.STATED and value.endswith("ed") and words.is_descriptive(value):
        # A state, as in `password: inherited`.
        return False
    if appearance <= Appearance.IDENTIFIER:
        return not _is_name_in_code(value, certainty)
    return True


def _is_name_in_code(value: str, certainty: Certainty) -> bool:
    """Returns whether a value names a variable, a field or a route, as `db_password` and `auth/forgot` do."""
    if compiled(_ERROR_CODE).fullmatch(value):
        return True
    if compiled(_NUMBER_OF_THREE_DIGITS).search(value) or compiled(_COMMON_PASSWORD).fullmatch(value):
        return False
    if compiled(_ROUTE).fullmatch(value):
        return True
    if certainty is Certainty.LITERAL and value[-1].isdigit():
        return value.isupper()
    if certainty is Certainty.LITERAL and compiled(_NUMBER_BETWEEN_WORDS).search(value):
        return False
    is_variable = certainty is not Certainty.LITERAL and compiled(_CAMEL_CASE).fullmatch(value)
    return bool(is_variable) or _is_mostly_code_words(value)


def _is_mostly_code_words(value: str) -> bool:
    """Returns whether at least a third of a value's words are typical of names in code."""
    value_words = [word for word in words.split_words(value) if word.isalpha()]
    code_words = [word for word in value_words if words.has_code_word(word)]
    return 3 * len(code_words) >= len(value_words)


def _is_passphrase(value: str) -> bool:
    """Returns whether a value with spaces or Chinese in it is a password, rather than a label or a message."""
    if not value.isascii():
        has_digit = any(character.isdigit() for character in value)
        return has_digit and bool(compiled(_CHINESE_PASSWORD).fullmatch(value))
    if value != value.strip() or value.endswith((".", ":", "?")) or not set(value).isdisjoint("{|=("):
        return False
    has_only_initials = all(len(word) == 1 for word in value.split())
    is_short_label = compiled(_SHORT_LABEL).fullmatch(value)
    return has_only_initials or not (is_short_label or words.is_sentence(value))


def _is_chosen_secret(value: str, appearance: Appearance, certainty: Certainty) -> bool:
    """Judges words given to a name such as `secret`. They may also name the place where the secret is stored."""
    if certainty <= Certainty.LOOSE or len(value) < _MIN_SECRET_WORD_CHARS or words.is_descriptive(value):
        return False
    if appearance is Appearance.PHRASE:
        return certainty is Certainty.LITERAL and value.islower() and _is_passphrase(value)
    if certainty is Certainty.LITERAL:
        has_long_number = compiled(_NUMBER_OF_THREE_DIGITS).search(value)
        return "/" not in value and (bool(has_long_number) or not _is_mostly_code_words(value))
    return value.isalpha() and value.islower() and not words.has_code_word(value)


def _is_credential(value: str, appearance: Appearance, certainty: Certainty) -> bool:
    """Judges the value of a name such as `api_key`, which is issued and so is never made of words."""
    min_chars = _MIN_LITERAL_KEY_CHARS if certainty is Certainty.LITERAL else _MIN_KEY_CHARS
    weakest = Appearance.PASSWORD if certainty <= Certainty.LOOSE else Appearance.NUMBER
    return len(value) >= min_chars and appearance >= weakest


def _is_possible_secret(value: str, appearance: Appearance, kind: str, certainty: Certainty) -> bool:
    """Judges a value that is not random, given to a name such as `token` that is also used for other things."""
    if kind == "password":
        weakest = Appearance.WEAK_PASSWORD if certainty >= Certainty.STATED else Appearance.PASSWORD
        return appearance >= weakest and len(value) >= _MIN_DOUBTFUL_PASSWORD_CHARS and certainty > Certainty.POSITIONAL
    if appearance is not Appearance.PASSWORD or len(value) < _MIN_KEY_CHARS:
        return False
    if kind == "api-key" and not compiled(_SIGN).search(value):
        return False
    return certainty >= Certainty.STATED or (len(value) >= _MIN_GENERATED_CHARS and bool(compiled(_SIGN).search(value)))
