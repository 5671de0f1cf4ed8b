"""The connectors between a name and its value, such as "=", " is " and 是, and how surely a value follows each."""

import re
from enum import Enum, auto

from app.core.text.secrets.finder import compiled


class Certainty(Enum):
    """How surely the text after a name is a value, as opposed to code or more prose."""

    # In quotes, or in an environment variable, a flag or a URL.
    LITERAL = auto()
    # Alone on its line or at the end of its sentence, or set apart in Chinese text.
    STATED = auto()
    # Anywhere else, so the value itself has to look like a secret.
    LOOSE = auto()


# What may come between a name and its connector.
_AFTER_NAME = r"""
    (?: \\{0,4}["'`]\]?                                       # a closing quote: ["password"]
      | \*\*                                                  # the end of bold text
      | [ ]?[(（][^()（）\n"']{1,20}[)）]                     # a remark: password (admin)
      | [ ](?:for|of|on|to) (?:[ ][\w.@'-]{1,30}+){1,4}?      # an owner: password for the NAS
    )?
    [ \t]{0,40}+
"""
# A colon, with the value alone on a later line, perhaps in a YAML block or a code fence.
_BELOW = r"""
    (?P<below> [:：] (?:[ ][|>]-?)? [ \r]{0,2} \n{1,2} (?:```\w{0,10}\n)?
               (?= [ \t]{0,40}+ [!-~]{6,200}+ \r? (?:\n|$) ) )
"""
# An assignment, perhaps after a type annotation or before the end of bold text: password: str = …
_SIGN = r"""
    (?: :[ ]?&?(?:str|string|secretstr)[ ]? )?
    (?P<sign> := | => | \?= | =(?!=) | :(?!:) | [：＝] )
    (?: \*\*(?=\s) )?
"""
# English prose: the password is …, the password was changed to …
_VERB = r"""
    (?P<verb> 's(?=[ ])
            | (?<=[ ])
              (?: is | was | to | - | (?:is|was|has[ ]been) [ ] (?:now|still|just|(?:set|changed|reset)[ ]to) )
              (?: : | (?=[ ]) ) )
"""
# Chinese prose, with up to three adverbs before the verb: 密码是…, 密码已经改成…
_CHINESE_VERB = r"""
    (?P<chinese_verb> (?:我|已经?|现在|默认|就|还|仍然?|也|都|先|暂时|统一|应该){0,3}
                      (?:是|[为為]|用的是|用|填|(?:修?改|更[改新]|[设設][置定]?|重置|[换換])了?[成为為到]?了?)
                      [ ]?[:：]? )
"""
# The `value` field that follows a `name` field in YAML, JSON or XML.
_VALUE_FIELD = r"""
    (?P<value_field> (?: \r?\n[ ]{0,40}value | ,\s{0,40}"value" | value ) [ ]?[:=] )
"""
# A space or the border of a table cell. A word of letters after it is prose, unless the name is a flag.
_SPACE = r"""
    (?P<space> (?: \|[ ] | (?<=[ \t)）]) )
               (?: (?=[a-z]{0,40}+[0-9"'`@#$%&+_]) | (?<=-password[ ]) | (?<=requirepass[ ]) ) )
"""
_BEFORE_VALUE = r"""
    [ \t]{0,40}+
    (?: [a-z][\w.@-]{1,30}+ [ ]?/[ ]? (?<=[ ]) (?=[!-~]{6}) )?  # a user name: root / …
    (?=[!-~“‘「『])                                             # the value's first character
"""
# Matches lower-cased text from the end of a name to the start of its value. `lastgroup` names the connector's form.
CONNECTOR = rf"""(?x:
    (?: {_AFTER_NAME} (?: {_BELOW} | {_SIGN} | {_VERB} | {_CHINESE_VERB} | {_VALUE_FIELD} | {_SPACE} )
      | (?P<tag> > )                        # <password>…
      | (?P<argument> ["'],(?=[ ]?["']) )   # getenv("password", "…")
      | (?P<call> \((?=["']) )              # setPassword("…")
      | (?P<adjacent> (?<![ -~]) )          # directly after a Chinese name
    )
    {_BEFORE_VALUE}
)"""
# The forms in which only its position ties a value to the name.
POSITIONAL_FORMS = ("space", "adjacent", "below")

# A real or an escaped line end, or a comment.
_LINE_END = r"[ \t]*(?:$|[\r\n]|\\n|#)"
# A real or an escaped line start, with any indentation and list dashes.
_LINE_START = r"(?:^|\n|\\n)[ \t-]*$"
_SENTENCE_END = r"\.?(?:$|\n)|\. "
# Shows that the value was part of a longer phrase, as in 密码是MD5加密的.
_PHRASE_CONTINUES = r" ?[A-Za-z里中的加]"


def certainty_of(match: re.Match[str], name: str, before: str, after: str, quoted: bool) -> Certainty | None:
    """Returns how surely a value follows a name, or None if what follows is not its value.

    `match` covers the cue in the name and the `CONNECTOR`. `before` is the text before the name, `after` is the text
    after the value, and `quoted` is whether the value is in quotes.
    """
    form = match.lastgroup
    if form == "tag":
        return Certainty.LITERAL if before.endswith("<") and after.startswith("</") else None
    if form == "argument":
        is_last_argument = after[1:2] == ")"
        return Certainty.LOOSE if is_last_argument or name.startswith("--") else None
    if form == "call":
        return Certainty.LOOSE if name.lower().startswith(("set", "with")) else None
    if name == "pass" and form in ("space", "verb"):
        # In prose, "pass" is a verb.
        return None
    if form == "value_field":
        return Certainty.LITERAL
    if form in POSITIONAL_FORMS:
        return _certainty_by_position(name, quoted)
    if form == "verb":
        return _certainty_in_english(match[0], name, after, quoted)
    if quoted:
        # In `print("Password: ", x, "…")` the first quote closes the string that contains the name.
        word_follows_quote = after[1:2].isalnum() and after[:2].isascii()
        return None if word_follows_quote else Certainty.LITERAL
    if form == "chinese_verb" and match[0].rstrip().endswith("用"):
        # 用 often introduces a method, as in 密码用Redis存.
        return Certainty.LOOSE
    if form == "chinese_verb" or not name.isascii() or match["sign"] == "：":
        return Certainty.LOOSE if compiled(_PHRASE_CONTINUES).match(after) else Certainty.STATED
    return _certainty_of_assignment(match, name, before, after)


def _certainty_by_position(name: str, quoted: bool) -> Certainty:
    is_flag = name.startswith("--") or name == "requirepass"
    if not is_flag:
        return Certainty.LOOSE
    return Certainty.LITERAL if quoted else Certainty.STATED


def _certainty_in_english(phrase: str, name: str, after: str, quoted: bool) -> Certainty:
    """Judges the value after a phrase such as "password is". What follows "to" is often not a value."""
    if quoted and not phrase.rstrip().endswith(" to"):
        return Certainty.STATED
    if name.lower() == "password" and " to " not in phrase and compiled(_SENTENCE_END).match(after):
        return Certainty.STATED
    return Certainty.LOOSE


def _certainty_of_assignment(match: re.Match[str], name: str, before: str, after: str) -> Certainty:
    """Judges an unquoted value after a sign such as "=" or ":"."""
    is_unspaced_equals = match[0].endswith("=") and " " not in match[0]
    if is_unspaced_equals:
        # An environment variable, a flag, or a parameter of a URL or a connection string.
        if name.isupper() or name.startswith("-") or before.endswith(("?", "&", ";")):
            return Certainty.LITERAL
        # After a space or a bracket, it may be a keyword argument.
        is_config_entry = not before.endswith((" ", "("))
    else:
        is_config_entry = match["sign"] == ":" and bool(compiled(_LINE_START).search(before))
    if is_config_entry and compiled(_LINE_END).match(after):
        return Certainty.STATED
    return Certainty.LOOSE
