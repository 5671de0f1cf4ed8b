"""The connectors between a name and its value, such as "=", " is " and 是, and how surely a value follows each."""

import re
from enum import IntEnum
from typing import NamedTuple

from app.core.text.secrets.finder import compiled


class Certainty(IntEnum):
    """How surely the text after a name is a value, as opposed to code or more prose."""

    # Merely next to the name.
    POSITIONAL = 0
    # After a sign or a verb, where code or prose could also be.
    LOOSE = 1
    # Alone on its line or at the end of its sentence, or set apart in Chinese text.
    STATED = 2
    # In quotes, or in an environment variable, a flag or a URL.
    LITERAL = 3


class Context(NamedTuple):
    """A name, and the text around it and its value."""

    before: str
    name: str
    # The text after the value, beginning with any closing quote.
    after: str
    quoted: bool


# What may come between a name and its connector.
_AFTER_NAME = r"""
    (?: \\{0,4}["'`]\]?                                       # a closing quote: ["password"]
      | \*\* | [】」] | \[\d{0,3}\]                           # the end of bold text or a bracket; an array's size
      | [ ]?[(（][^()（）\n"']{1,20}[)）]                     # a remark: password (admin)
      | [ ]\d{1,2}(?=:)                                       # a number: Key 1
      | (?:[ ]is)? (?:[ ]generated)? [ ](?:for|of|on|to)
        (?:[ ][\w.@'-]{1,30}){1,4}?                           # an owner: password for the NAS
    )?
    [ \t]{0,40} (?![ \t])
"""
# A colon, with the value alone on a later line, perhaps in a YAML block or a code fence.
_BELOW = r"""
    (?P<below> [:：] (?:[ ][|>]-?)? [ \r]{0,2} \n{1,2} (?:```\w{0,10}\n)?
               (?= [ \t]{0,40} [!-~]{6,200} (?<!:) \r? (?:\n|$) ) )
"""
# An assignment or a comparison, perhaps after a type or before the end of bold text: password: str = …
_SIGN = r"""
    (?: :?[ ]?&?(?:'static[ ])? (?:str|string|secretstr|optional\[str\]) \??[ ]? )?
    (?P<sign> := | => | \?= | <-(?=[ ]) | -> (?=[ ]) | [=!]==?(?=[ ]?["']) | =(?!=) | :(?![:=]|//) | [：＝→] )
    (?: \*\*(?=\s) )?
"""
# English prose: the password is …, the password was changed to …
_VERB = r"""
    (?P<verb> 's(?=[ ])
            | (?<=[ ])
              (?: (?:is|was|has[ ]been) [ ] (?:now|still|just|(?:set|changed|reset)[ ]to)
                | (?:should|will|would)[ ]be | is | was | to | - )
              (?: : | (?=[ ]) ) )
"""
# Chinese prose, with up to three adverbs before the verb: 密码是…, 密码已经改成…
_CHINESE_VERB = r"""
    (?P<chinese_verb> (?:我|已经?|现在|默认|就|还|仍然?|也|都|先|暂时?|统一|应该|好像|被|一律){0,3}
                      (?:是|[为為]|用的是|用|填|(?:修?改|更[改新]|[设設][置定]?|重置|[换換]|定)了?[成为為到]?了?)
                      [ ]?[:：]? )
"""
# The `value` field that follows a `name` field in YAML, JSON, XML or Terraform.
_VALUE_FIELD = r"""
    (?P<value_field> (?: \r?\n[ ]{0,40}value | ,\s{0,40}"?(?:parameter)?value"? | value | \{\s{0,40}default )
                     [ ]{0,8}[:=]
                   | </(?:name|key)> \s{0,40} <(?:value|string)> )
"""
# A space or the border of a table cell. A word of letters after it is prose, except after a few names.
_SPACE = r"""
    (?P<space> (?: \|[ ] | (?<=[ \t)）】]) )
               (?: (?=[a-z]{0,40}[0-9"'`@#$%^&*+_]|[a-z]{1,40}![!-~])
                 | (?<=password[ ]) | (?<=requirepass[ ]) | (?<=[^ -~][ ]) | (?<=\|[ ]) ) )
"""
# What may come between a connector and its value.
_BEFORE_VALUE = r"""
    [ \t]{0,40}
    (?: [a-z][\w.@-]{1,30} [ ]?/[ ] (?=[!-~█]{6}) )? # a user name: root / …
    (?: (?:\[\]byte|secretstr|md5|sha1|crypt)\( (?=["']) )?            # a conversion of a string
    (?=[!-~“‘「『█])                                 # the value's first character
"""
# Matches lower-cased text from the end of a name to the start of its value. `lastgroup` names the connector's form.
CONNECTOR = rf"""(?x:
    (?: {_AFTER_NAME} (?: {_BELOW} | {_SIGN} | {_VERB} | {_CHINESE_VERB} | {_VALUE_FIELD} | {_SPACE} )
      | (?P<tag> > (?:\r?\n|<!\[cdata\[|(?![ ])) )  # <password>…
      | (?P<element> "> )                                # <string name="password">…
      | (?P<argument> ["'],(?=[ ]?["']) )                # getenv("password", "…")
      | (?P<call> \((?=["']) )                           # setPassword("…")
      | (?P<adjacent> (?<![ -~]) )                       # directly after a Chinese name
    )
    {_BEFORE_VALUE}
)"""

# A real or an escaped line end, or a comment.
_LINE_END = r"[ \t]*(?:$|[\r\n█]|\\n|#)"
# A real or an escaped line start, with any indentation, list dashes and the first parts of a dotted name.
_LINE_START = r"(?:^|\n|\\n)[ \t*>-]*(?:[\w-]+[. ]){0,3}$"
_UNINDENTED_LINE_START = r"(?:^|\n)$"
# These two match after a value that ends its sentence or clause.
_CLAUSE_END = r"[.!]?(?:$|\n)|[.,] | (?:and|but|if|btw|please)\b"
_CHINESE_CLAUSE_END = r"$|[\n，。；）]"
# Shows that the value was part of a longer phrase, as in 密码是MD5加密的.
_PHRASE_CONTINUES = r" ?[A-Za-z里中的加位个格类字]"
# Before a name, the "<" or "<prefix:" of an XML tag.
_OPENING_TAG = r"<(?:\w+:)?$"
# Before a name, a keyword of a statement such as CREATE ROLE app WITH PASSWORD '…'.
_SQL_STATEMENT = r"(?i)\b(?:with|login|role|user|encrypted)\b[^\n]* $"
# As in "user bob with password", or in .netrc.
_USER_NAME_BEFORE = (
    r"(?i)\b(?:user(?:name)?|login|account|ssid|wifi)(?::| is)? (?!and|or|with|the|a )\S+\s+(?:with |and )?$"
)
# After these verbs, 密码 is the name of a feature: 修改密码 is "change password".
_CHINESE_ACTIONS = ("修改", "忘记", "重置", "找回", "输入", "确认", "校验", "验证", "加密", "显示", "记住", "设置")


def certainty_of(match: re.Match[str], context: Context) -> Certainty | None:
    """Returns how surely a value follows a name, or None if what follows is not its value.

    `match` runs from the cue in the name, such as "pass" in DB_PASSWORD, to the end of the `CONNECTOR`.
    """
    form = match.lastgroup
    if context.name == "pass" and form in ("space", "verb") and not context.before.endswith(("the ", "my ")):
        # In prose, "pass" is a verb.
        return None
    if context.name == "PASS" and match["sign"] == ":" and "user" not in context.before.lower():
        # The result of a test.
        return None
    if form in ("tag", "element", "value_field"):
        return _certainty_in_markup(form, context)
    if form in ("argument", "call"):
        return _certainty_in_call(form, context)
    if form in ("space", "adjacent", "below"):
        return _certainty_by_position(match[0], context)
    if form == "verb":
        return _certainty_in_english(match[0], context)
    if context.quoted:
        # In `print("Password: ", x, "…")` the first quote closes the string that contains the name.
        word_follows_quote = context.after[1:2].isalnum() and context.after[:2].isascii()
        return None if word_follows_quote else Certainty.LITERAL
    if form == "chinese_verb" and match[0].rstrip().endswith("用"):
        # 用 often introduces a method, as in 密码用Redis存.
        return Certainty.LOOSE
    if form == "chinese_verb" or not context.name.isascii() or match["sign"] == "：":
        return Certainty.LOOSE if compiled(_PHRASE_CONTINUES).match(context.after) else Certainty.STATED
    return _certainty_of_assignment(match, context)


def _certainty_in_markup(form: str, context: Context) -> Certainty | None:
    if form == "value_field":
        return Certainty.LITERAL
    if form == "tag" and not compiled(_OPENING_TAG).search(context.before):
        return None
    if not context.after:
        # The text ends here, so the closing tag may be cut off. `before[-2:-1]` is the character before the "<".
        # Unless that is white space or the end of another tag, this tag is a placeholder, as in user:<password>@host.
        return Certainty.LOOSE if context.before[-2:-1] in ("", ">", "\n", "\t", " ") else None
    if not context.after.lstrip().startswith(("</", "]]>")):
        return None
    # An element that only has the name as an attribute may be a label.
    return Certainty.LITERAL if form == "tag" else Certainty.LOOSE


def _certainty_in_call(form: str, context: Context) -> Certainty | None:
    if form == "call":
        is_setter = context.name.lower().startswith(("set", "with")) or context.before.endswith(".")
        if not is_setter:
            return None
        # `after[0]` is the value's closing quote.
        return Certainty.STATED if context.after[1:2] == ")" else Certainty.LOOSE
    is_last_argument = context.after[1:].lstrip(" ").startswith(")")
    return Certainty.LOOSE if is_last_argument or context.name.startswith("--") else None


def _certainty_by_position(connector: str, context: Context) -> Certainty | None:
    name = context.name
    if name.startswith("-") or name == "requirepass":
        return Certainty.LITERAL if context.quoted else Certainty.STATED
    if not name.isascii():
        is_stated = compiled(_CHINESE_CLAUSE_END).match(context.after) and not context.before.endswith(_CHINESE_ACTIONS)
        return Certainty.STATED if is_stated and context.before else Certainty.LOOSE
    if (name in ("passwd", "htpasswd", "smbpasswd") or connector.endswith(" user ")) and not context.quoted:
        # A user's name follows.
        return None
    if "|" in connector and context.after.startswith(" |") and context.after[2:3] in ("", "\n"):
        # A row of two cells.
        return Certainty.LOOSE if context.before.strip(" |*") else Certainty.STATED
    if context.quoted and name.isupper():
        # #define WIFI_PASSWORD "…", CREATE ROLE app PASSWORD '…'
        return Certainty.LITERAL
    if context.quoted and compiled(_SQL_STATEMENT).search(context.before):
        return Certainty.STATED
    follows_user_name = name.islower() and compiled(_USER_NAME_BEFORE).search(context.before)
    return (
        Certainty.STATED if follows_user_name and compiled(_CLAUSE_END).match(context.after) else Certainty.POSITIONAL
    )


def _certainty_in_english(phrase: str, context: Context) -> Certainty:
    """Judges the value after a phrase such as "password is". What follows "to" is often not a value."""
    if phrase.rstrip().endswith((" to", " -")) and not phrase.rstrip().endswith(("set to", "changed to")):
        return Certainty.LOOSE
    if context.quoted:
        return Certainty.STATED
    if context.name.lower() in ("password", "pw", "pwd") and compiled(_CLAUSE_END).match(context.after):
        return Certainty.STATED
    return Certainty.LOOSE


def _certainty_of_assignment(match: re.Match[str], context: Context) -> Certainty:
    """Judges an unquoted value after a sign such as "=" or ":"."""
    before, name, after, _ = context
    is_unspaced_equals = match[0].endswith("=") and " " not in match[0]
    if is_unspaced_equals:
        # An environment variable, a flag, or a parameter of a URL or a connection string.
        if name.isupper() or name.startswith("-") or before.endswith(("?", "&", ";")):
            return Certainty.LITERAL
        # After a space or a bracket, it may be a keyword argument.
        is_config_entry = not before.endswith((" ", "("))
    elif match["sign"] == "=":
        # Unlike an entry of an INI file, a statement is usually indented.
        is_config_entry = bool(compiled(_UNINDENTED_LINE_START).search(before))
    else:
        is_config_entry = match["sign"] == ":" and bool(compiled(_LINE_START).search(before))
    if is_config_entry and compiled(_LINE_END).match(after):
        return Certainty.STATED
    return Certainty.LOOSE
