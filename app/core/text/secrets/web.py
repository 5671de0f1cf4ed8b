"""Finds secrets in URLs, connection strings, authorization headers and cookies."""

from collections.abc import Iterator

from app.core.text.secrets import values
from app.core.text.secrets.appearance import Appearance, appearance_of
from app.core.text.secrets.finder import Finder, Secret, compiled
from app.core.text.secrets.places import Place, finders_for

# The user name in a URL such as `scheme://user:password@host`.
_USER = r"""[^\s:/"'<>\[]{0,100}"""
_PASSWORD_BEFORE_HOST = rf"""
    :// {_USER} :
    (?! \d{{1,5}}[/?,] | \$\{{?\w{{1,30}}\}}?/ )                     # not a port
    (?P<value> [^\s/"'`，。]{{1,200}} | [^\s@"'`，。]{{1,60}} )      # with an @ or with a slash, but not with both
    @ (?= [\w\[${{<] | $ )                                           # a host, or a placeholder for one
"""
# A URL's password in a text that was cut off before the @.
_PASSWORD_AT_END = rf""" :// {_USER} : (?!\d) (?P<value> [^\s/@"'`\]，。…]{{4,100}} ) …? \Z"""
_GENERATED = r"(?P<value> [a-z0-9%+/=_-]{20,} )"
_PATH_SEGMENT = r"(?P<value> [a-z0-9_-]{20,} )"

# What separates a header's name from its value, in HTTP or in code.
_SEPARATOR = r"""
    (?: \\{0,4}["'`]\]? )?                              # the name's closing quote, which may be escaped
    [ \t]{0,8}
    (?: => | [:=：] | ,(?=[ ]?["']) | (?<=[ ])(?=") )   # a sign, or what separates two arguments
    [ \t]{0,8}
    (?: \\{0,4}["'`] )?                                 # the value's opening quote
"""
_CREDENTIAL = r"(?P<value> [a-z0-9._~+/=:|%-]{5,}[a-z0-9=_/+-] )"
# The header, an optional scheme such as "Basic", and the credential. A parameter such as `realm="…"` is not one.
_AUTHORIZATION = (
    rf"authorization {_SEPARATOR} (?: [a-z][a-z-]{{1,20}} [ ]{{1,4}} )? (?![a-z]{{1,20}}=[\w\"]) {_CREDENTIAL}"
)

# A Cookie header or curl's --cookie or -b option, up to the first cookie.
_COOKIE_LIST_START = rf"""(?x) (?: cookie {_SEPARATOR} | cookie[ ]["'] | -b[ ]["']? ) (?= [\w.-]{{1,80}}= )"""
_COOKIE = r"""(?ax)
    (?P<name> [\w.-]{1,80} ) =
    (?P<value> [!#-&(-+\--:<-\[\]-_a-~]* )  # printable ASCII without quotes, commas, semicolons or backslashes
    (?: ;[ ]? (?: (?i:secure|httponly) ;[ ]? ){0,2} )?  # the separator, and attributes that have no value
"""
_SESSION_COOKIE_NAME = r"sess|sid|token|auth|jwt|remember|login"
_ANALYTICS_COOKIE_NAME = r"_g|_fb|hm_|_hj|__utm"
_MIN_SESSION_COOKIE_CHARS = 4


def _find_cookies(text: str, lowered: str) -> Iterator[Secret]:
    position = 0
    while list_start := compiled(_COOKIE_LIST_START).search(lowered, position):
        position = list_start.end()
        while cookie := compiled(_COOKIE).match(text, position):
            position = cookie.end()
            if _is_secret_cookie(cookie["name"].lower(), cookie["value"][: values.MAX_EXAMINED_CHARS]):
                yield Secret(cookie.start("value"), cookie.end("value"), "cookie")


def _is_secret_cookie(name: str, value: str) -> bool:
    """Returns whether a cookie is random, or is named like a session's. Others hold preferences, such as `lang=en`."""
    if len(value) < _MIN_SESSION_COOKIE_CHARS or compiled(_ANALYTICS_COOKIE_NAME).match(name):
        return False
    weakest = Appearance.NUMBER if compiled(_SESSION_COOKIE_NAME).search(name) else Appearance.RANDOM
    return appearance_of(value) >= weakest and not values.is_harmless(value)


def _parameter(name: str) -> Place:
    """Returns the syntax of a URL parameter such as `sig=`, whose value is a secret only if it looks random."""
    return Place("token", rf"{name}= (?<=[?&\s,-]{name}=) {_GENERATED}", Appearance.RANDOM)


# The syntaxes that hold a secret, by a string that the text must contain for them to be searched.
_PLACES = {
    "://": [
        # postgres://app:SECRET@db
        Place("password", _PASSWORD_BEFORE_HOST),
        Place("password", _PASSWORD_AT_END, Appearance.WEAK_PASSWORD),
        # https://SECRET@example.com
        Place("token", r":// (?P<value> [a-z0-9_-]{20,200} ) :? (?:x-oauth-basic)? @", Appearance.RANDOM),
    ],
    # app:SECRET@tcp(db:3306)
    "@tcp(": [Place("password", r""": (?<=\w:) (?P<value> [^\s:/"']{1,100} ) @tcp\(""")],
    # jdbc:oracle:thin:scott/SECRET@db
    "oracle:thin": [Place("password", r""":thin: \w{1,40} / (?P<value> [^\s/"']{1,100} ) @""")],
    # The webhooks of Slack, Feishu and Zapier.
    "/hook": [
        Place("webhook", r"/hooks\.slack\.com/ (?:services|workflows|triggers) / (?P<value> [a-z0-9/]{20,} )"),
        Place("webhook", rf"/bot/v2/hook/ {_PATH_SEGMENT}"),
        Place("webhook", r"/hooks/catch/ \d{1,12} / (?P<value> [a-z0-9]{6,} )"),
    ],
    # The webhooks of Discord, WeCom and Teams.
    "webhook": [
        Place("webhook", rf"/api/webhooks/ \d{{10,30}} / {_PATH_SEGMENT}"),
        Place("webhook", rf"/webhook/send\?key= {_PATH_SEGMENT}"),
        Place("webhook", rf"/incomingwebhook/ {_PATH_SEGMENT}"),
    ],
    # Signed URLs.
    "&sig=": [_parameter("sig")],
    "signature=": [_parameter("signature")],
    # Authorization: Basic SECRET
    "authorization": [Place("token", _AUTHORIZATION, Appearance.WEAK_PASSWORD)],
    "bearer": [Place("token", rf"bearer [ \t]{{1,8}} {_CREDENTIAL}", Appearance.WEAK_PASSWORD)],
}
# Each finder by its cue: a string that the lower-cased text must contain for the finder to run.
FINDERS: dict[str, Finder] = {**finders_for(_PLACES), "cookie": _find_cookies, " -b ": _find_cookies}
