"""Rates how much a value looks like a secret, regardless of its name and the text around it."""

import string
from enum import IntEnum
from functools import cache

from app.core.text.secrets import words
from app.core.text.secrets.finder import compiled


class Appearance(IntEnum):
    """What a value looks like, from the least to the most like a secret."""

    # Has spaces, or characters outside ASCII.
    PHRASE = 0
    # Letters alone: sunflower, refresh-token, userInput
    WORDS = 1
    # The name of a thing, with a number in it: oauth2-proxy, Uint8Array, PROJ-481
    IDENTIFIER = 2
    NUMBER = 3
    # Letters with a digit or a sign: hunter2
    WEAK_PASSWORD = 4
    # Unlike anything else that people write: Kite#42, maple497VC
    PASSWORD = 5
    # Generated, like a key or a hash.
    RANDOM = 6


# Each letter, with the letters that often follow it in English, in code and in pinyin.
_USUAL_FOLLOWERS = """
    a:bcdfgiklmnoprstuvwxy b:aeijloprsuy c:acehiklorstu d:abdeilorstu e:abcdefgilmnopqrstvwxy f:aefilortu g:aeghilnorsu
    h:aeiortu i:abcdefglmnoprstvxz j:aeisu k:eis l:adeilopstuy m:abdeilmopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw
    p:adehiloprstuy q:lu r:acdefgiklmnoprstuvy s:acehiklmopqrstuwy t:acehilmoprstuy u:abcdefgilmnprst v:aeio
    w:aehinors x:cipt y:enopst z:aehi
"""
_MIN_RANDOM_CHARS = 16
_RANDOM_SAMPLE_CHARS = 64
# These three are for `is_scrambled`.
_SIGNS = frozenset("!@#$%^&*()<>?~;")
_MIN_SCRAMBLED_CHARS = 24
_MIN_SCRAMBLED_SIGNS = 3
# Of the neighbouring characters in a random value, 55% to 75% are an unusual pair. In names, under 20% are.
_MIN_UNUSUAL_SHARE = 0.34
_MIN_UNUSUAL_PAIRS = 5
# A value that is mostly words is a name, however odd the rest of it.
_MAX_SHARE_OF_WORDS = 0.55
# A run of letters counts as a word if it has at most one unusual pair for this many letters.
_LETTERS_PER_UNUSUAL_PAIR = 7
_WORD = r"[A-Z]?[a-z]{3,}|[A-Z]{4,}"
# Three or more short parts in one case, such as RSA_PKCS1_2048_SHA256. Only a licence key among these is random.
_SHORT_PARTS = r"[a-z\d]{1,10}(?:[-_./:][a-z\d]{1,10}){2,}|[A-Z\d]{1,10}(?:[-_./:][A-Z\d]{1,10}){2,}"
# Groups of equal length, with a digit before a letter somewhere: 7K2M-9XQ4-B8TD-3FWA
_LICENCE_KEY = r"(?=.*\d[A-Za-z])(?:\w{4}(?:-\w{4}){3,}|\w{5}(?:-\w{5}){2,}|\w{6}(?:-\w{6}){2,})"
# The characters that generated keys consist of.
_KEY_CHARACTERS = r"(?a)[\w+/=.~%:|-]+"
# 16 or more hexadecimal digits, or a UUID. It must have both a letter and a digit.
_HEXADECIMAL = r"(?i)(?:0x)?(?=[\d-]*[a-f])(?=[a-f-]*\d)(?:[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4})"
_CAMEL_CASE_BOUNDARY = r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})"
# Finds every pair of adjacent letters or digits, overlapping ones too.
_NEIGHBOURS = r"(?=([A-Za-z0-9]{2}))"

# Words joined by dashes, underscores, dots, colons or slashes, with any Markdown emphasis around them.
_WORDS = r"[*_/]{0,2}[A-Za-z]+(?:[-_/.:'|]{1,2}[A-Za-z]+)*[*_!?]{0,2}"
_IDENTIFIER = r"""(?x)
    # Several words and short numbers: service-account-2, gpt-4o-mini, user:1001:profile
    (?= .* [A-Za-z] \d* [-_./:] (?: .* [-_./:] )? [A-Za-z] )
    _{0,2} [A-Za-z]+ (?: \d{1,4} [a-z]? )? (?: [-_./:]{1,2} (?: [A-Za-z]+ (?: \d{1,4} [a-z]? )? | \d{1,8} [a-z]? ) )+
  | %? [A-Z][A-Z\d]* (?: _[A-Za-z\d]+ ){2,}                                               # a constant
  | [A-Z]{2,10} (?: [-.] \d{1,6} ){1,3} [A-Z]?                                            # a ticket or a standard
  | (?: ERR | ERROR | E | TS | CS | HTTP ) _? \d{3,6}                                     # an error code
  | [a-z]+ (?: [-/][a-z]+ )+ \# \d{1,6}                                                  # an issue: owner/repo#12
  | [a-z]{2,} 2 [a-z]{3,}                                                                # a conversion: word2vec
  | (?i: [a-z_]* (?: b64 | base64 | utf8 | md5 | sha1 | sha256 ) [a-z_]* )               # a name with an encoding in it
  | Sheet \d+ ! \$?[A-Z]{1,2} \$?\d+                                                     # a spreadsheet's cell
  | [a-z]+ [-_] \d{1,2}                                                                  # node-2
  | [a-z][a-z/-]+ : v? \d{1,2} (?: \.\d+ )* (?: -[a-z]+ )?                               # an image and its tag
  | [@\w/-]+ @ (?: v\d+ | [\^~]? \d+ \. [\w.-]+ )                                        # a package and its version
  | (?i: windows | win | ios | iphone | android | macos | ubuntu | centos | python | java | jdk | node | vue | mysql
       | php | build | chrome | issue | pr | bug | line | port | http | x86_ | arm | amd
       | office | user | branch ) \#? [\d.]+
"""
# Words around one or two numbers that are short or usual in cryptography: Uint8Array, token2, sha512Hash
_NUMBERED_NAME = (
    r"[A-Za-z_]+(?:(?:\d{1,2}|128|256|256[kr]1|384|448|512|1024|2048|4096|25519)(?:[A-Z_][A-Za-z_]+|$)){1,2}"
)
_PASSWORD = r"""(?x)
    (?= .* [A-Za-z] )
    (?: (?= .* \d ) .* [!@#$%^&*+?~]                  # a digit and a sign
      | .* \d{3}                                      # a year or another long number
      | .* \d [A-Za-z]+ \d | .* [A-Za-z] _? \d+ [A-Za-z] # digits among the letters
    )
"""
_MIN_PASSWORD_CHARS = 7


def appearance_of(value: str) -> Appearance:
    """Returns what a value looks like. The caller limits its length."""
    if " " in value or not value.isascii():
        return Appearance.PHRASE
    if value.isdigit():
        return Appearance.NUMBER
    if is_random(value):
        return Appearance.RANDOM
    if compiled(_WORDS).fullmatch(value):
        return Appearance.WORDS
    if _is_identifier(value):
        return Appearance.IDENTIFIER
    if len(value) >= _MIN_PASSWORD_CHARS and compiled(_PASSWORD).match(value):
        return Appearance.PASSWORD
    return Appearance.WEAK_PASSWORD


def is_random(value: str) -> bool:
    """Returns whether a value looks generated: it is hexadecimal, or has many pairs that are rare in words."""
    sample = value[:_RANDOM_SAMPLE_CHARS]
    if len(sample) < _MIN_RANDOM_CHARS or not compiled(_KEY_CHARACTERS).fullmatch(sample):
        return False
    if compiled(_HEXADECIMAL).fullmatch(sample):
        return True
    if compiled(_SHORT_PARTS).fullmatch(sample):
        return bool(compiled(_LICENCE_KEY).fullmatch(sample))
    pairs = compiled(_NEIGHBOURS).findall(compiled(_CAMEL_CASE_BOUNDARY).sub(" ", sample))
    if _count_unusual(pairs) < max(_MIN_UNUSUAL_PAIRS, _MIN_UNUSUAL_SHARE * len(pairs)):
        return False
    letters_in_words = sum(len(word) for word in compiled(_WORD).findall(sample) if _is_pronounceable(word))
    return letters_in_words < _MAX_SHARE_OF_WORDS * len(sample)


def is_scrambled(value: str) -> bool:
    """Returns whether a value was drawn from letters, digits and signs, as the keys of Django and WordPress are."""
    sample = value[:_RANDOM_SAMPLE_CHARS]
    if len(sample) < _MIN_SCRAMBLED_CHARS or len(set(sample) & _SIGNS) < _MIN_SCRAMBLED_SIGNS:
        return False
    return sample.isascii() and is_random("".join(filter(str.isalnum, sample)))


def _is_pronounceable(word: str) -> bool:
    pairs = compiled(_NEIGHBOURS).findall(word)
    return _count_unusual(pairs) <= len(word) // _LETTERS_PER_UNUSUAL_PAIR


def _count_unusual(pairs: list[str]) -> int:
    usual_pairs = _usual_pairs()
    return sum(pair not in usual_pairs for pair in pairs)


def _is_identifier(value: str) -> bool:
    if compiled(_IDENTIFIER).fullmatch(value):
        return True
    return bool(compiled(_NUMBERED_NAME).fullmatch(value)) and words.has_code_word(value)


@cache
def _usual_pairs() -> frozenset[str]:
    """Returns the pairs of characters that are common in words and numbers, such as "th", "Th", "TH" and "42"."""
    pairs = {first + second for first in string.digits for second in string.digits}
    for entry in _USUAL_FOLLOWERS.split():
        letter, followers = entry.split(":")
        for follower in followers:
            pair = letter + follower
            pairs.update((pair, pair.title(), pair.upper()))
    return frozenset(pairs)
