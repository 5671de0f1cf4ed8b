"""Tells a value that could be a secret from a placeholder, a piece of code or an ordinary word."""

import re
from collections.abc import Callable, Iterator
from functools import cache

Secret = tuple[int, int, str]
"""Start, end and kind."""

Finder = Callable[[str, str], Iterator[Secret]]
"""Reads a text and its lower case."""

compiled = cache(re.compile)

_PLACEHOLDER = r"""(?aix)
    \[redacted | \$[{(] | \$env: | \$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+[A-Z][A-Za-z]*|\d)$ | \{\{ | \#\{ | <[%|]
  | %\w+%$ | (?:%(?:\(\w+\))?[sdvq]\W?)+$ | \{[^{}]*\}$ | <[^<>]*>$ | \[[^\[\]]*\]$ | __\w+__$ | \W*$ | x+$ | enc[(\[]
  | your(?:[-_ ]|(?-i:[A-Z])|pass|api|key|token|secret|user|db) | (?:enter|insert|replace|paste|put|add)[-_ ]
  | change[-_ ]?(?:me|this|it)$ | (?:todo|tbd|n/a)$
  | (?:(?:my|the|a|some|new|old|user|db|test|fake|dummy|mock|example|sample|valid|invalid|wrong|hashed|api|access
       |secret|client|auth|jwt|bearer|app|refresh|current|confirm)[-_ ]?){0,3}
    (?:pass(?:word|wd)?|pwd?|secret|token|key|value|string)$
  | .*?(?:xxxx|\*\*\*|\.\.\.|…|[-_]your[-_]|[-_ ]here$|placeholder|redacted|\$\{)
"""
_CODE = r"""(?ax)
    [!&*@:(]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)*
    (?:[(\[](?:$|[\w$.:-]*(?:[)\](\[,=]|$)) | <[A-Za-z]+(?:[<>,]|$))
  | [!&*@(]?[A-Za-z_$]+(?:(?:\??\.|->|::)[A-Za-z_$]+)+!?$
  | (?:[A-Za-z_]\w*\.)+(?i:\w*(?:password|secret|token|key|auth)[a-z_]*\d?)$ | \w*(?:Private|Public)Key[A-Za-z]*$
  | [(\[{<] | [|>][-+]?$ | /\^ | \^ | \\\\?[A-Za-z]
"""
_LOCATION = (
    r"(?a)(?:~|\.\.?)?/[a-z_.][\w.-]*(?:/[\w.-]*)*$|[A-Za-z]:\\|\w+://|arn:|[\w./-]+\.(?:pem|key|json|txt|ya?ml)$"
)
_ORDINARY = r"""(?aix)(?:
    str|string|text|int|integer|number|bool|boolean|bytes|char|varchar|any|object|unknown|secretstr|uuid|[uif](?:32|64)
  | none|null|nil|undefined|true|false|yes|no|on|off|empty|blank|unset|default|optional|await|new|self|this|that|include
  | omit|same(?:-origin)?|wrong|right|correct|incorrect|valid|invalid|weak|strong|secure|insecure|safe|unsafe|short|long
  | good|bad|fine|okay|simple|complex|easy|hard|secret|private|public|hidden|visible|unique|random|different|mandatory
  | necessary|important|sensitive|case-\w+|plain(?:-?text)?|clear(?:text)?|lost|stolen|forgotten|gone|sent|kept|known
  | shown|given|set|reset|here|there|below|above|what|which|present|absent|ready|enough|temporary|input|hash|write|read
  | [bs]crypt\d?|argon2\w*|pbkdf2\S*|md5|sha-?\d+|aes[-\w]*|rsa-?\d*|[hre]s(?:256|384|512)|ed25519
  | base-?64|utf-?8|oauth2?
  | jwt|2fa|x\.?509|sm[234]|\d+-\d{1,3}|\d+\+|\d+-?(?:bits?|bytes?|digits?|char\w*)|v?\d+(?:\.\d+)+
  | \d{4}-\d\d-\d\d\S* | required(?:\|.*)?|hashed|encrypted|expired|missing|enabled|disabled
)$"""
_NAMES_A_SECRET = r"(?i)pass|pwd|secret|token|key|hash|cred"


def is_placeholder(value: str) -> bool:
    return bool(compiled(_PLACEHOLDER).match(value[:200]))


def is_code(value: str) -> bool:
    """A call, a subscript, an attribute or the start of a structure."""
    return bool(compiled(_CODE).match(value))


def is_location(value: str) -> bool:
    """Where a secret is kept, in place of the secret."""
    return bool(compiled(_LOCATION).match(value))


def is_ordinary(value: str) -> bool:
    """A type, a keyword, or a word that describes a secret."""
    return bool(compiled(_ORDINARY).match(value))


def is_descriptive(value: str) -> bool:
    """By its ending, a word that says something about a password: "rejected", "guessable"."""
    return bool(compiled(r"[A-Za-z][a-z]+(?:ed|ing|able|ible|less|tion|ment|ly|ous|ive|ful|al|ic|ent)$").match(value))


def is_wordlike(value: str) -> bool:
    """Words or an identifier, with none of the digits and symbols that people put in passwords."""
    return bool(compiled(r"[*_]*[A-Za-z]+(?:[-_/][A-Za-z]+)*[*_!?]*").fullmatch(value)) and not is_random(value)


def is_variable(value: str) -> bool:
    """An identifier such as `hashed_password`, `token2` or `userInput`."""
    if compiled(r"[a-z]+(?:[A-Z][a-z]{2,})+").fullmatch(value):
        return True
    return bool(compiled(r"[A-Za-z_]+\d?").fullmatch(value) and compiled(_NAMES_A_SECRET).search(value))


def is_random(value: str) -> bool:
    """Machine-made: it keeps switching between digits, capitals and small letters, as words don't."""
    if len(value) < 16 or not compiled(r"[\w+/=.~%:|-]+", re.ASCII).fullmatch(value):
        return False
    switches = len(compiled(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})").findall(value[:64]))
    return switches >= 3
