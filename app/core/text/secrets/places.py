"""Finds secrets by their place: in a URL, in an HTTP header or among a command's arguments."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from app.core.text.secrets.finder import Finder, Secret, compiled
from app.core.text.secrets.values import is_code, is_ordinary, is_placeholder, is_random, is_wordlike


class _Place(NamedTuple):
    """A context in which a secret is written."""

    kind: str
    # Matched against lower-cased text. The group `value` is the secret.
    pattern: str


# What separates a header's name from its value, in HTTP or in code.
_HEADER_SEPARATOR = (
    r"""(?:\\{0,4}["'`]\]?)?"""  # the name's closing quote, which may be escaped
    r"""[ \t]{0,8}(?:[:=：]|,(?= ?["']))[ \t]{0,8}"""  # a colon, an equals sign or the comma between two arguments
    r"""(?:\\{0,4}["'`])?"""  # the value's opening quote
)
_AUTH_SCHEME = r"(?>(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm) +|)"
_CREDENTIAL = r"(?P<value>[a-z0-9._~+/=:|%-]{5,}[a-z0-9=_/+-])"
# A command's argument: quoted text, or printable ASCII without quotes that is not another option.
_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)[^"'\n]{1,200}+|(?!-)[!#-&(-_a-~]++))"""
# Any other arguments of the same command, which may continue over escaped line ends.
_OTHER_ARGUMENTS = r"(?:[^\n|;&\\]|\\\n?){0,300}?"
# A value of 6 to 60 characters that includes a digit, with or without quotes.
_VALUE_WITH_DIGIT = r"""["'`]?(?=[a-z!@#$%&*_.-]{0,40}+\d)(?P<value>[!#-&(-_a-~]{6,60}+)["'`]?"""
_URL_PASSWORD = (
    r"""://[^\s:/@"'<>\[]{0,100}+:"""  # the user name
    r"(?!\d{1,5}[/?,])"  # not a port number
    r"""(?P<value>[^\s/"'`，。]{1,200})"""
    r"@(?=[\w\[${<])"  # a host, or a placeholder for one
)
_LOGIN_COMMAND = r"(?:(?:docker|podman|registry|az|oc) login|mongo[a-z]{0,7} )"
_CURL_USER_OPTION = r"""(?:-[a-z]{0,3}u ?|--user[ =])["']?[^\s:"']{0,100}"""


def _secret_key_place(separator: str) -> _Place:
    """Returns the place of the value in "SK: …". Chinese clouds call the two halves of an access key AK and SK."""
    return _Place("api-key", rf"sk(?<![a-z]sk){separator} ?[\"']?(?P<value>[a-z0-9+/=_-]{{20,}})")


# The places under each cue, the string that a lower-cased text must contain for them to be searched.
_PLACES: dict[str, list[_Place]] = {
    "@": [
        # postgres://app:SECRET@db
        _Place("password", _URL_PASSWORD),
        # app:SECRET@tcp(db:3306)
        _Place("password", r""":(?<=\w:)(?P<value>[^\s:/"']{1,100})@tcp\("""),
        # https://SECRET@example.com
        _Place("token", r"://(?P<value>[a-z0-9_-]{24,200}+):?(?:x-oauth-basic)?@"),
    ],
    # The webhook URLs of Slack and Feishu.
    "/hook": [
        _Place("webhook", r"/hooks\.slack\.com/(?:services|workflows)/(?P<value>[a-z0-9/]{20,})"),
        _Place("webhook", r"/bot/v2/hook/(?P<value>[a-z0-9-]{20,})"),
    ],
    # The webhook URLs of Discord and WeCom.
    "/webhook": [
        _Place("webhook", r"/api/webhooks/\d{10,30}/(?P<value>[a-z0-9_-]{30,})"),
        _Place("webhook", r"/webhook/send\?key=(?P<value>[a-z0-9-]{20,})"),
    ],
    # Signed URLs.
    "&sig=": [_Place("token", r"sig=(?<=&sig=)(?P<value>[a-z0-9%+/=_-]{20,})")],
    "signature=": [_Place("token", r"signature=(?<=[?&\s,-]signature=)(?P<value>[a-z0-9%+/=_-]{20,})")],
    # Authorization: Basic SECRET
    "authorization": [_Place("token", rf"authorization{_HEADER_SEPARATOR}{_AUTH_SCHEME}{_CREDENTIAL}")],
    "sk:": [_secret_key_place(":")],
    "sk=": [_secret_key_place("=")],
    "sk：": [_secret_key_place("：")],
    "sk是": [_secret_key_place("是")],
    "bearer": [_Place("token", rf"bearer[ \t]{{1,8}}{_CREDENTIAL}")],
    " -p": [
        # mysql -u root -pSECRET
        _Place("password", rf"(?:mysql|mariadb){_OTHER_ARGUMENTS} -p{_ARGUMENT}"),
        _Place("password", rf"sshpass -p ?{_ARGUMENT}"),
        # docker login -u me -p SECRET
        _Place("password", rf"{_LOGIN_COMMAND}{_OTHER_ARGUMENTS}-p {_ARGUMENT}"),
    ],
    " -a ": [_Place("password", rf"redis-cli{_OTHER_ARGUMENTS} -a {_ARGUMENT}")],
    # curl -u me:SECRET
    "curl ": [_Place("password", rf"curl{_OTHER_ARGUMENTS} {_CURL_USER_OPTION}:{_ARGUMENT}")],
    "zip -p": [_Place("password", rf"zip -p (?=[a-z]{{0,40}}\d){_ARGUMENT}")],
    # auth=("me", "SECRET")
    "auth=(": [_Place("password", rf"""auth=\(["'][^"'\n]{{0,100}}["'], ?(?=["']){_ARGUMENT}""")],
    # use SECRET as the password
    "password": [
        _Place("password", rf"(?:use|using|with) {_VALUE_WITH_DIGIT} as (?:the|my|its|a) (?:\w{{1,20}} )?password")
    ],
    # SECRET是我的密码
    "密码": [
        _Place("password", rf"(?<![!-~]){_VALUE_WITH_DIGIT} ?(?:就?是|作为|当)(?:我的|新的?|默认|登录)?密码(?!\w)")
    ],
    # echo SECRET | sudo -S
    "sudo -s": [_Place("password", rf"echo {_ARGUMENT}.? ?\| ?sudo -s")],
    # echo SECRET | docker login --password-stdin
    "-stdin": [_Place("password", rf"echo {_ARGUMENT}.? ?\| ?(?:docker|podman) login")],
    # ALTER USER app IDENTIFIED BY 'SECRET'
    " by '": [_Place("password", rf"identified (?:with \w{{1,40}} )?by (?='){_ARGUMENT}")],
}
# How much of a value is read to decide whether it is a secret.
_MAX_EXAMINED_CHARS = 200
# A value of this many letters is too long to be a word.
_MIN_LETTERS_ONLY_TOKEN_CHARS = 24

# A Cookie header or curl's --cookie or -b option, up to the first cookie.
_COOKIE_LIST_START = rf"""(?:cookie{_HEADER_SEPARATOR}|cookie ["']|-b ["']?)(?=[\w.-]{{1,80}}=)"""
_COOKIE = (
    r"(?a)(?P<name>[\w.-]{1,80})="
    r"(?P<value>[!#-&(-+\--:<-\[\]-_a-~]*+)"  # printable ASCII without quotes, commas, semicolons or backslashes
    r"(?:; ?(?:(?i:secure|httponly); ?){0,2})?"  # the separator, and attributes that have no value
)
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")
_SESSION_COOKIE_NAME = "sess|sid|token|auth|jwt"
_MIN_COOKIE_CHARS = 16
_MIN_SESSION_COOKIE_CHARS = 4


def _find_in_places(places: list[_Place], text: str, lowered: str) -> Iterator[Secret]:
    for kind, pattern in places:
        for match in compiled(pattern).finditer(lowered):
            start, end = match.span("value")
            value = text[start : min(end, start + _MAX_EXAMINED_CHARS)]
            if _is_secret(value, kind, next_character=text[end : end + 1]):
                yield Secret(start, end, kind)


def _is_secret(value: str, kind: str, next_character: str) -> bool:
    """Returns whether the value found in a place is a secret, rather than a placeholder, prose or code."""
    if is_placeholder(value):
        return False
    if kind in ("password", "webhook"):
        # Before the "@" of a URL, even an ordinary word is a password.
        return value.isascii() and (next_character == "@" or not is_ordinary(value))
    looks_like_base64 = value.endswith("=") or (value.isalpha() and len(value) >= _MIN_LETTERS_ONLY_TOKEN_CHARS)
    if looks_like_base64 or is_random(value):
        return True
    return not (is_wordlike(value) or is_ordinary(value) or is_code(value + next_character))


def _find_cookies(text: str, lowered: str) -> Iterator[Secret]:
    position = 0
    for list_start in compiled(_COOKIE_LIST_START).finditer(lowered):
        if list_start.end() < position:
            continue
        position = list_start.end()
        while cookie := compiled(_COOKIE).match(text, position):
            position = cookie.end()
            if _is_secret_cookie(cookie["name"].lower(), cookie["value"]):
                yield Secret(cookie.start("value"), cookie.end("value"), "cookie")


def _is_secret_cookie(name: str, value: str) -> bool:
    """Returns whether a cookie is long, or is named like a session's. Others hold preferences, such as `lang=en`."""
    if len(value) < _MIN_SESSION_COOKIE_CHARS:
        return False
    if len(value) < _MIN_COOKIE_CHARS and not compiled(_SESSION_COOKIE_NAME).search(name):
        return False
    return name not in _COOKIE_ATTRIBUTES and not is_placeholder(value)


# Each finder under its cue.
FINDERS: dict[str, Finder] = {
    **{cue: partial(_find_in_places, places) for cue, places in _PLACES.items()},
    "cookie": _find_cookies,
    " -b ": _find_cookies,
}
