"""Secrets known by the name they are given: assignments in code and configuration, flags, and prose."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial

from app.core.text.secrets import values
from app.core.text.secrets.values import Finder, Secret, compiled


class Setting(Enum):
    """How surely the text after a name is a value, as opposed to code or more prose."""

    LITERAL = auto()  # in quotes, or in an environment variable, a flag or a URL
    STATED = auto()  # alone on its line or at the end of its sentence, or set apart in Chinese text
    LOOSE = auto()


# Each cue, with the rest of the word that it begins.
_CUES = {"pass": "(?:word|wd|phrase|code)?", "pw": "d?", "secret": "(?:_?id)?", "token": "", "key": "", "auth": ""}
_CUES |= {"credential": "s?"}
_CHINESE_PASSWORDS = ("密码", "密碼", "口令", "授权码")
_CHINESE_CUES = (*_CHINESE_PASSWORDS, "密钥", "秘钥", "密鑰", "金鑰", "私钥", "令牌", "凭证")

_NAME_END = r"(?:[_-]?(?:\d{1,2}|prod|dev|test|live|staging|value|base|data|str|old|new|confirm(?:ation)?))?(?!\w)"
# What ties a name to its value. The group that matches tells the form.
_LINK = r"""(?x:
    (?: (?:\\{0,4}["'`]\]?|\*\*|[ ]?[(（][^()（）\n"']{1,20}[)）]|[ ](?:for|of|on|to)(?:[ ][\w.@'-]{1,30}+){1,4}?)?
        [ \t]{0,40}+
        (?: (?P<below>[:：](?:[ ][|>]-?)?[ \r]{0,2}\n{1,2}(?:```\w{0,10}\n)?(?=[ \t]{0,40}+[!-~]{6,200}+\r?(?:\n|$)))
          | (?::[ ]?&?(?:str|string|secretstr)[ ]?)?(?P<sign>:=|=>|\?=|=(?!=)|:(?!:)|[：＝])(?:\*\*(?=\s))?
          | (?P<said>'s(?=[ ])|(?<=[ ])
                (?:is|was|to|-|(?:is|was|has[ ]been)[ ](?:now|still|just|(?:set|changed|reset)[ ]to))(?::|(?=[ ])))
          | (?P<chinese>(?:我|已经?|现在|默认|就|还|仍然?|也|都|先|暂时|统一|应该){0,3}
                (?:是|[为為]|用的是|用|填|(?:修?改|更[改新]|[设設][置定]?|重置|[换換])了?[成为為到]?了?)[ ]?[:：]?)
          | (?P<listed>(?:\r?\n[ ]{0,40}value|,\s{0,40}"value"|value)[ ]?[:=])
          # A word alone after a space is prose, unless the name is a flag.
          | (?P<space>(?:\|[ ]|(?<=[ \t)）]))
                (?:(?=[a-z]{0,40}+[0-9"'`@#$%&+_])|(?<=-password[ ])|(?<=requirepass[ ]))) )
      | (?P<tag>>) | (?P<argument>["'],(?=[ ]?["'])) | (?P<call>\((?=["'])) | (?P<joined>(?<![ -~])) )
    [ \t]{0,40}+ (?:[a-z][\w.@-]{1,30}+[ ]?/[ ]?(?<=[ ])(?=[!-~]{6}))? (?=[!-~“‘「『])
)"""
_QUOTED = r"""(?x)
    [bru]?(?P<quote>\\{0,4}(?:"{3}|["'`]))(?P<plain>(?:[^\\\n]|\\.){0,4096}?)(?P=quote)
  | [“‘「『](?P<typeset>[^“‘「『”’」』\n]{1,200})[”’」』] | \*\*(?P<bold>[!-)+-~]{1,200})\*\*"""
# Up to a space, a quote, Chinese, an escaped line end, a closing tag or the next `name=`.
_BARE = r"""(?:[!#-%(-+\--:=-\[\]-_a-~]++|[;&,](?![\w ]{1,30}[=:]|&)|<(?!/)|\\(?![nr"'\\]))"""
_JUDGED = 160  # how much of a value is read to judge it

_STRONG_KEY = (
    r"(?:api|access|secret|private|app|auth|master|signing|encryption|license|account|subscription|client)_?key"
)
_STRONG_TOKEN = r"(?:api|access|auth|refresh|bot|secret|private|session|bearer)_?token"
_NOT_SECRET = r"""(?x)
    (?:^|_)(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|row|object|s3|host|ssh|gpg|site)_key
  | (?:^|_)(?:page|next|continuation|sync|[be]os|pad|unk|max|min|num|per|cancellation)_token
  | (?:^|_)(?:first|second|render|test|tests|proxy|fastcgi|uwsgi|grpc|multi|low|high)_pass$ | oldpwd
"""
_MESSAGE = (
    r"(?i)pass(?:word|phrase)|secret|token|key"
    r"|\b(?:the|is|not|must|required|invalid|enter|please|at least)\b|^\s|\s$|[{|]"
)


def _named(cue: str, text: str, lowered: str) -> Iterator[Secret]:
    name = f"{cue}{_CUES[cue]}(?P<name>){_NAME_END}" if cue in _CUES else f"{cue}(?P<name>)"
    done = 0
    for link in compiled(name + _LINK, re.ASCII).finditer(lowered):
        if link.start() >= done and (secret := _secret_after(link, text)):
            done = secret[1]
            yield secret


def _secret_after(link: re.Match[str], text: str) -> Secret | None:
    before = text[max(0, link.start() - 60) : link.end("name")]
    chinese = link[0][0] > "~"
    lead = before if chinese else before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
    name = text[link.start() : link.end("name")] if chinese else before[len(lead) :]

    start, end, quoted = _value_at(text, link.end())
    value = text[start : min(end, start + _JUDGED)]
    if len(value) < 3 or not (setting := _setting(link, lead, name, quoted, text[end : end + 20])):
        return None
    if setting is Setting.LOOSE and values.is_wordlike(value):
        return None
    if link.lastgroup == "said" and values.is_descriptive(value):
        return None
    kind, strong = _kind(name, lead)
    if not kind or not _is_secret(value, kind, strong, setting, quoted):
        return None
    if link.lastgroup in ("space", "joined", "below") and setting is Setting.LOOSE and not _stands_out(value, chinese):
        return None
    if not quoted and end - start >= _JUDGED - 8:
        end = _bare_end(text, start, len(text))
    return start, end, kind


def _value_at(text: str, start: int) -> tuple[int, int, bool]:
    """The span of the value, and whether it is in quotes."""
    if quoted := compiled(_QUOTED).match(text, start):
        return *quoted.span(quoted.lastgroup or 0), True
    start += text[start] in "\"'"  # the closing quote was cut off
    return start, _bare_end(text, start, start + _JUDGED), False


def _bare_end(text: str, start: int, limit: int) -> int:
    bare = compiled(f"(?>{_BARE}*)").match(text, start, limit)
    value = bare[0] if bare else ""
    kept = value if value.endswith("...") else value.rstrip(".,;:)]}\\")
    return start + len(kept) + (value.startswith(")", len(kept)) and kept.count("(") > kept.count(")"))


def _setting(link: re.Match[str], lead: str, name: str, quoted: bool, following: str) -> Setting | None:
    form = link.lastgroup
    word = link[0]
    ends_line = compiled(r"[ \t]*(?:$|[\r\n]|\\n|#)").match(following)
    if form == "tag":
        return Setting.LITERAL if lead.endswith("<") and following.startswith("</") else None
    if form == "argument":
        return Setting.LOOSE if following[1:2] == ")" or name.startswith("--") else None
    if form == "call":
        return Setting.LOOSE if name.lower().startswith(("set", "with")) else None
    if name == "pass" and form in ("space", "said"):  # the verb
        return None
    if form == "listed":
        return Setting.LITERAL
    if form in ("space", "joined", "below"):
        if name.startswith("--") or name == "requirepass":
            return Setting.LITERAL if quoted else Setting.STATED
        return Setting.LOOSE
    if form == "said":
        if quoted and not word.rstrip().endswith(" to"):
            return Setting.STATED
        final = compiled(r"\.?(?:$|\n)|\. ").match(following) and name.lower() == "password" and " to " not in word
        return Setting.STATED if final else Setting.LOOSE
    if quoted:
        # In `print("Password: ", x, "…")` the quote closes the string that the name stands in.
        return None if following[1:2].isalnum() and following[:2].isascii() else Setting.LITERAL
    if form == "chinese" and word.rstrip().endswith("用"):  # 密码用Redis存
        return Setting.LOOSE
    if form == "chinese" or not name.isascii() or link["sign"] == "：":
        return Setting.LOOSE if compiled(r" ?[A-Za-z里中的加]").match(following) else Setting.STATED
    if word.endswith("=") and " " not in word:
        if name.isupper() or name.startswith("-") or lead.endswith(("?", "&", ";")):
            return Setting.LITERAL
        return Setting.STATED if ends_line and not lead.endswith((" ", "(")) else Setting.LOOSE
    starts_line = compiled(r"(?:^|\n|\\n)[ \t-]*$").search(lead)
    return Setting.STATED if link["sign"] == ":" and starts_line and ends_line else Setting.LOOSE


def _kind(name: str, lead: str) -> tuple[str | None, bool]:
    """The kind of secret that a name holds, and whether it can hold nothing else."""
    if not name.isascii():
        return ("password", True) if name in _CHINESE_PASSWORDS else ("secret", name != "凭证")
    words = compiled(r"(?<=[a-z])(?=[A-Z])|-").sub("_", name).lower()
    if words in ("key", "token"):
        words = f"{lead[-20:].lower().rstrip().rpartition(' ')[2]}_{words}"
    if compiled(_NOT_SECRET).search(words):
        return None, False
    if compiled(r"pass(?:word|wd|phrase|code)$|pwd$|(?:^|_|db|require|store|key|ssh)(?:pass|pw)$").search(words):
        return "password", name != "pass"
    if words.endswith("key"):
        return "api-key", bool(compiled(_STRONG_KEY).search(words))
    if words.endswith("token"):
        return "token", name.isupper() or bool(compiled(_STRONG_TOKEN).search(words))
    if words.endswith(("pass", "pw")):
        return None, False
    return "secret", words.endswith("secret")


def _is_secret(value: str, kind: str, strong: bool, setting: Setting, quoted: bool) -> bool:
    if values.is_placeholder(value) or values.is_ordinary(value):
        return False
    if values.is_location(value) and not values.is_random(value.rpartition("/")[2]):
        return False
    if (
        not quoted
        and (values.is_code(value) or (value[0] == "-" and setting is not Setting.LITERAL))
        and not _outweighs_code(value)
    ):
        return False
    if not strong:
        # `gpt-4o-mini` and `cl100k_base` are names.
        named = (
            setting is not Setting.LITERAL and compiled(r"[-_][a-z]{3,}$").search(value) and not values.is_random(value)
        )
        return not named and _is_made_up(value, kind)
    if " " in value or not value.isascii():
        return kind == "password" and setting is Setting.LITERAL and _is_phrase(value)
    if kind != "password" and len(value) < (6 if setting is Setting.LITERAL else 8):
        return False
    if setting is Setting.LITERAL:
        return not (values.is_variable(value) and value.isupper())
    if values.is_wordlike(value):
        return setting is Setting.STATED and kind in ("password", "secret") and not values.is_variable(value)
    return len(value) >= 4 and (setting is Setting.STATED or values.is_random(value) or not values.is_variable(value))


def _outweighs_code(value: str) -> bool:
    return values.is_random(value) and "." not in value


def _is_made_up(value: str, kind: str) -> bool:
    """Whether a value is a secret although its name, such as `key`, is used for much else."""
    if kind == "api-key":
        return values.is_random(value) and not compiled(
            r"[0-9a-f]{40}$|[0-9a-f]{64}$|.*[0-9a-f]{8}-|.*:|.*=[^=]"
        ).match(value)
    shortest = 6 if kind == "password" else 8
    mixed = len(value) >= shortest and compiled(r"(?=.*\d)(?=.*[A-Za-z])[\w.+/=:@!#-]+$").match(value)
    return values.is_random(value) or bool(mixed and not values.is_variable(value))


def _is_phrase(value: str) -> bool:
    """A password of several words or with Chinese in it, as opposed to a label or a message."""
    if compiled(_MESSAGE).search(value):
        return False
    return value.isascii() or bool(compiled(r"[A-Za-z0-9]{3}").search(value) and "密" not in value)


def _stands_out(value: str, chinese: bool) -> bool:
    """Whether a value is one although nothing but a space ties it to its name."""
    pattern = r"(?=.*\d)[!-~]{6,}$" if chinese else r"(?=.*\d)(?=.*[A-Za-z])[^\s=(/]{7,}$"
    return values.is_random(value) or bool(compiled(pattern).match(value))


FINDERS: dict[str, Finder] = {cue: partial(_named, cue) for cue in (*_CUES, *_CHINESE_CUES)}
