"""Secrets known by where they stand: in a URL, a header or a command's arguments."""

from collections.abc import Iterator

from app.core.text.secret_values import Secret, compiled, is_code, is_ordinary, is_placeholder, is_random, is_wordlike

_IS = r"""(?:\\{0,4}["'`]\]?)?[ \t]{0,8}[:=：,][ \t]{0,8}(?:\\{0,4}["'`])?"""
_CREDENTIAL = r"(?P<value>[a-z0-9._~+/=:|%-]{5,}[a-z0-9=_/+-])"
_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)[^"'\n]{1,200}+|(?!-)[!#-&(-_a-~]++))"""
_ARGUMENTS = r"(?:[^\n|;&\\]|\\\n?){0,300}?"

# Rows of (kind, pattern) under a cue. The patterns read lower-cased text.
_PLACES: dict[str, list[tuple[str, str]]] = {
    "@": [
        ("password", r"""://[^\s:/@"'<>\[]{0,100}+:(?!\d{1,5}[/?#,])(?P<value>[^\s/"'`，。]{1,200})@(?=[\w\[${<])"""),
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
    "sig=": [("token", r"sig=(?<=[?&;]sig=)(?P<value>[a-z0-9%+/=_-]{20,})")],
    "signature=": [("token", r"signature=(?<=[?&\s,-]signature=)(?P<value>[a-z0-9%+/=_-]{20,})")],
    "authorization": [
        ("token", rf"authorization{_IS}(?:(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm) +)?+{_CREDENTIAL}")
    ],
    "bearer": [("token", rf"bearer[ \t]{{1,8}}{_CREDENTIAL}")],
    " -": [
        ("password", rf"(?:mysql|mariadb){_ARGUMENTS} -p{_ARGUMENT}"),
        ("password", rf"sshpass -p ?{_ARGUMENT}"),
        (
            "password",
            rf"(?:(?:docker|podman|registry|az|oc) login|mongo(?:sh|dump|restore)? ){_ARGUMENTS}-p {_ARGUMENT}",
        ),
        ("password", rf"redis-cli{_ARGUMENTS} -a {_ARGUMENT}"),
        ("password", rf"""curl{_ARGUMENTS} (?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{{0,100}}:{_ARGUMENT}"""),
        ("password", rf"echo {_ARGUMENT} ?\| ?(?:sudo -s|docker login)"),
    ],
    "identified ": [("password", rf"""identified (?:with \w{{1,40}} )?by (?=["']){_ARGUMENT}""")],
}
# Rare cues are looked for only behind a character that they hold, which is far quicker to find.
_GATES = {"/hook": "/", "/webhook": "/", "sig=": "=", "signature=": "=", "identified ": "'", " -": "-"}

_COOKIES = rf"cookie{_IS}(?=[\w.-]{{1,80}}=)"
_COOKIE = r"""(?a)([\w.-]{1,80})=([!#-&(-+\--:<-\[\]-_a-~]*+)(?:; ?(?:(?i:secure|httponly); ?){0,2})?"""
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")


def placed_secrets(text: str, lowered: str) -> Iterator[Secret]:
    for cue, places in _PLACES.items():
        if _GATES.get(cue, "") in lowered and cue in lowered:
            for kind, pattern in places:
                for match in compiled(pattern).finditer(lowered):
                    start, end = match.span("value")
                    if _is_secret(text[start : min(end, start + 200)], kind, text[end : end + 1]):
                        yield start, end, kind
    if "cookie" in lowered:
        yield from _cookies(text, lowered)


def _is_secret(value: str, kind: str, following: str) -> bool:
    if is_placeholder(value):
        return False
    if kind != "token":
        return value.isascii()
    padded = value.endswith("=") or (value.isalpha() and len(value) >= 24)
    return padded or is_random(value) or not (is_wordlike(value) or is_ordinary(value) or is_code(value + following))


def _cookies(text: str, lowered: str) -> Iterator[Secret]:
    done = 0
    for header in compiled(_COOKIES).finditer(lowered):
        if header.end() < done:
            continue
        done = header.end()
        while cookie := compiled(_COOKIE).match(text, done):
            name, value, done = cookie[1].lower(), cookie[2], cookie.end()
            telling = len(value) >= 16 or (len(value) >= 4 and compiled("sess|sid|token|auth|jwt").search(name))
            if telling and name not in _COOKIE_ATTRIBUTES and not is_placeholder(value):
                yield *cookie.span(2), "cookie"
