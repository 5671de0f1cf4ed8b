"""The places for secrets in URLs and connection strings."""

from app.core.text.secrets.appearance import Appearance
from app.core.text.secrets.places import Place, finders_for

_USER = r"""[^\s:/"'<>\[]{0,100}"""
_PASSWORD_BEFORE_HOST = rf"""
    :// {_USER} :
    (?! \d{{1,5}}[/?,] | \$\{{?\w{{1,30}}\}}?/ )                     # not a port
    (?P<value> [^\s/"'`，。]{{1,200}} | [^\s@"'`，。]{{1,60}} )      # with an @ or with a slash, but not with both
    @ (?= [\w\[${{<] | $ )                                           # a host, or a placeholder for one
"""
# The text ends where the @ would follow.
_PASSWORD_AT_END = rf""" :// {_USER} : (?!\d) (?P<value> [^\s/@"'`\]，。…]{{4,100}} ) …? \Z"""
_GENERATED = r"(?P<value> [a-z0-9%+/=_-]{20,} )"
_PATH_SEGMENT = r"(?P<value> [a-z0-9_-]{20,} )"


def _parameter(name: str) -> Place:
    """Returns the place of a parameter whose name alone says too little."""
    return Place("token", rf"{name}= (?<=[?&\s,-]{name}=) {_GENERATED}", Appearance.RANDOM)


FINDERS = finders_for(
    {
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
        ":thin:": [Place("password", r""":thin: \w{1,40} / (?P<value> [^\s/"']{1,100} ) @""")],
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
    }
)
