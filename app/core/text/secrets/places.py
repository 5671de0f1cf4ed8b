"""Secrets known by where they stand: in a URL, a header or a command's arguments."""

from collections.abc import Iterator
from functools import partial

from app.core.text.secrets.values import (
    Finder,
    Secret,
    compiled,
    is_code,
    is_ordinary,
    is_placeholder,
    is_random,
    is_wordlike,
)

_IS = r"""(?:\\{0,4}["'`]\]?)?[ \t]{0,8}(?:[:=：]|,(?= ?["']))[ \t]{0,8}(?:\\{0,4}["'`])?"""
_CREDENTIAL = r"(?P<value>[a-z0-9._~+/=:|%-]{5,}[a-z0-9=_/+-])"
_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)[^"'\n]{1,200}+|(?!-)[!#-&(-_a-~]++))"""
_MIXED = r"""["'`]?(?=[a-z!@#$%&*_.-]{0,40}+\d)(?P<value>[!#-&(-_a-~]{6,60}+)["'`]?"""
_ARGUMENTS = r"(?:[^\n|;&\\]|\\\n?){0,300}?"

# Rows of (kind, pattern) under a cue. The patterns read lower-cased text.
_PLACES: dict[str, list[tuple[str, str]]] = {
    "@": [
        ("password", r"""://[^\s:/@"'<>\[]{0,100}+:(?!\d{1,5}[/?,])(?P<value>[^\s/"'`，。]{1,200})@(?=[\w\[${<])"""),
        ("password", r""":(?<=\w:)(?P<value>[^\s:/"']{1,100})@tcp\("""),
        ("token", r"://(?P<value>[a-z0-9_-]{24,200}+):?(?:x-oauth-basic)?@"),
    ],
    "/hook": [
        ("webhook", r"/hooks\.slack\.com/(?:services|workflows)/(?P<value>[a-z0-9/]{20,})"),
        ("webhook", r"/bot/v2/hook/(?P<value>[a-z0-9-]{20,})"),
    ],
    "/webhook": [
        ("webhook", r"/api/webhooks/\d{10,30}/(?P<value>[a-z0-9_-]{30,})"),
        ("webhook", r"/webhook/send\?key=(?P<value>[a-z0-9-]{20,})"),
    ],
    "&sig=": [("token", r"sig=(?<=&sig=)(?P<value>[a-z0-9%+/=_-]{20,})")],
    "signature=": [("token", r"signature=(?<=[?&\s,-]signature=)(?P<value>[a-z0-9%+/=_-]{20,})")],
    "authorization": [
        ("token", rf"authorization{_IS}(?>(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm) +|){_CREDENTIAL}")
    ],
    # Chinese clouds call the two halves of an access key AK and SK.
    **{
        f"sk{sign}": [("api-key", rf"sk(?<![a-z]sk){sign} ?[\"']?(?P<value>[a-z0-9+/=_-]{{20,}})")] for sign in ":=：是"
    },
    "bearer": [("token", rf"bearer[ \t]{{1,8}}{_CREDENTIAL}")],
    " -p": [
        ("password", rf"(?:mysql|mariadb){_ARGUMENTS} -p{_ARGUMENT}"),
        ("password", rf"sshpass -p ?{_ARGUMENT}"),
        ("password", rf"(?:(?:docker|podman|registry|az|oc) login|mongo[a-z]{{0,7}} ){_ARGUMENTS}-p {_ARGUMENT}"),
    ],
    " -a ": [("password", rf"redis-cli{_ARGUMENTS} -a {_ARGUMENT}")],
    "curl ": [("password", rf"""curl{_ARGUMENTS} (?:-[a-z]{{0,3}}u ?|--user[ =])["']?[^\s:"']{{0,100}}:{_ARGUMENT}""")],
    "zip -p": [("password", rf"zip -p (?=[a-z]{{0,40}}\d){_ARGUMENT}")],
    "auth=(": [("password", rf"""auth=\(["'][^"'\n]{{0,100}}["'], ?(?=["']){_ARGUMENT}""")],
    # The value before its name.
    "password": [("password", rf"(?:use|using|with) {_MIXED} as (?:the|my|its|a) (?:\w{{1,20}} )?password")],
    "密码": [("password", rf"(?<![!-~]){_MIXED} ?(?:就?是|作为|当)(?:我的|新的?|默认|登录)?密码(?!\w)")],
    "sudo -s": [("password", rf"echo {_ARGUMENT}.? ?\| ?sudo -s")],
    "-stdin": [("password", rf"echo {_ARGUMENT}.? ?\| ?(?:docker|podman) login")],
    " by '": [("password", rf"identified (?:with \w{{1,40}} )?by (?='){_ARGUMENT}")],
}

_COOKIES = rf"""(?:cookie{_IS}|cookie ["']|-b ["']?)(?=[\w.-]{{1,80}}=)"""
_COOKIE = r"""(?a)([\w.-]{1,80})=([!#-&(-+\--:<-\[\]-_a-~]*+)(?:; ?(?:(?i:secure|httponly); ?){0,2})?"""
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")


def _placed(places: list[tuple[str, str]], text: str, lowered: str) -> Iterator[Secret]:
    for kind, pattern in places:
        for match in compiled(pattern).finditer(lowered):
            start, end = match.span("value")
            if _is_secret(text[start : min(end, start + 200)], kind, text[end : end + 1]):
                yield start, end, kind


def _is_secret(value: str, kind: str, following: str) -> bool:
    if is_placeholder(value):
        return False
    if kind in ("password", "webhook"):
        return value.isascii() and not (following != "@" and is_ordinary(value))
    padded = value.endswith("=") or (value.isalpha() and len(value) >= 24)
    return padded or is_random(value) or not (is_wordlike(value) or is_ordinary(value) or is_code(value + following))


def _cookies(text: str, lowered: str) -> Iterator[Secret]:
    done = 0
    for header in compiled(_COOKIES).finditer(lowered):
        if header.end() < done:
            continue
        done = header.end()
        while cookie := compiled(_COOKIE).match(text, done):
            name = cookie[1].lower()
            value = cookie[2]
            done = cookie.end()
            telling = len(value) >= 16 or (len(value) >= 4 and compiled("sess|sid|token|auth|jwt").search(name))
            if telling and name not in _COOKIE_ATTRIBUTES and not is_placeholder(value):
                yield *cookie.span(2), "cookie"


FINDERS: dict[str, Finder] = {cue: partial(_placed, places) for cue, places in _PLACES.items()} | dict.fromkeys(
    ("cookie", " -b "), _cookies
)
