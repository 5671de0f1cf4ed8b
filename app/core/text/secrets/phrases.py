"""Finds the secrets that are made of several words: wallets' phrases, app passwords and recovery codes."""

from collections.abc import Iterator
from functools import partial

from app.core.text.secrets import values, words
from app.core.text.secrets.finder import Finder, Secret, compiled

# What may come between a name and the first word.
_LEAD_IN = r"""[^\n:：=]{0,20}? (?: [:：=是\n] | [ ]is | [ ]are ) [\s"'`*“-]{0,12}"""
# A wallet's phrase has 12 to 24 words of 3 to 8 letters.
_WALLET_WORDS = r"(?P<value> [a-z]{3,8} (?: [ ][a-z]{3,8} ){11,23} ) \b"
# Google shows an app password as four groups of four letters.
_APP_PASSWORD = (
    r"""(?P<value> [a-z]{4} (?: [ ][a-z]{4} ){3} ) (?= ["'`.,]? (?: \s*$ | \r?\n | [^ -~] | (?<=\W)[ ] ) )"""
)
# Groups of letters and digits. Only a code of two equal groups is taken without a digit, which it may lack by chance.
_CODE = r"""
    (?: (?= [a-z-]{0,16} \d ) (?: [a-z\d]{4,8} (?: -[a-z\d]{4,8} ){1,7} | \d{4}[ ]\d{4} | [a-z\d]{8,16} )
      | [a-z]{4}-[a-z]{4} | [a-z]{5}-[a-z]{5} ) \b
"""
_DIGIT_IN_FIRST_TWO_CODES = r"(?= [a-z-]{0,16} (?: \s{1,4} [a-z-]{0,10} )? \d )"
# Spaces, commas or bullets, and perhaps a list number such as "2. ".
_BETWEEN_CODES = r"[\s,，、*-]{1,8} (?: \d{1,2}[.)][ ] )?"
_CODES = rf"{_DIGIT_IN_FIRST_TWO_CODES} (?P<value> {_CODE} (?: {_BETWEEN_CODES} {_CODE} ){{0,20}} )"
_FIRST_NUMBER = r"(?: 1[.)][ ] )?"


def _find_phrases(pattern: str, text: str, lowered: str) -> Iterator[Secret]:
    for match in compiled(f"(?x){pattern}").finditer(lowered):
        value = match["value"]
        is_prose = value.replace(" ", "").isalpha() and words.is_sentence(value)
        if not is_prose and not values.is_harmless(value):
            yield Secret(match.start("value"), match.end("value"), "secret")


def _finders() -> dict[str, Finder]:
    patterns = {"pass": f"pass {_LEAD_IN} {_APP_PASSWORD}", "密码": f"密码 {_LEAD_IN} {_APP_PASSWORD}"}
    for cue in ("mnemonic", "phrase", "wallet_", "_seed", "助记词"):
        patterns[cue] = f"{cue} {_LEAD_IN} {_WALLET_WORDS}"
    for cue in ("recovery code", "recovery key", "backup code", "scratch code", "恢复码", "备用码", "激活码"):
        name = cue.replace(" ", "[ ]")
        patterns[cue] = f"{name} {_LEAD_IN} {_FIRST_NUMBER} {_CODES}"
    return {cue: partial(_find_phrases, pattern) for cue, pattern in patterns.items()}


# Each finder by its cue: a string that the lower-cased text must contain for the finder to run.
FINDERS = _finders()
