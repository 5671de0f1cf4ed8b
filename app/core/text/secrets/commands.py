"""Finds passwords among the arguments of well-known commands and calls, where even a plain word is one.

Each `Place` holds a verbose pattern for lower-cased text, whose group `value` is the password.
"""

from app.core.text.secrets.appearance import Appearance
from app.core.text.secrets.places import Place, finders_for

# A command's argument: quoted text, or printable ASCII without quotes that is not another option.
_ARGUMENT = r"""
    (?P<quote> ["'] )?
    (?P<value> (?(quote) [^"'\n]{1,200}
                       | (?![-<>|]) [!#-&(-_a-~]{0,200}
                         [!#-&(*-:<-_a-~] ) )  # it does not end with the shell's ) or ;
"""
# Any other arguments of the same command, which may continue over escaped line ends.
_OTHER_ARGUMENTS = r"(?: [^\n|;&\\] | \\\n? ){0,200}?"
# Ends the name of a program, as opposed to a path or an image such as mysql:8.
_END_OF_PROGRAM = r"(?: \.exe )? (?=[ ])"
# A user's name before ":" or "%", with any opening quote.
_USER = r"""["']? [^\s:%/"']{0,100}"""
# echo SECRET |
_ECHO = rf"""echo [ ] (?:-n[ ])? {_ARGUMENT} ["']? [ ]? \| [ ]?"""
# scott/SECRET or scott/SECRET@db, after at most one option.
_ORACLE_LOGIN = r"[ ] (?:-\w[ ])? \w{1,40} / (?P<value> [!-~]{3,60}? ) (?= @[\w/.:-]{1,80}(?:\s|$) | \s | $ )"
# SQL's IDENTIFIED BY 'SECRET', or IDENTIFIED WITH plugin BY 'SECRET'.
_IDENTIFIED_BY = rf"""
    identified [ ] (?: with[ ]\w{{1,40}}[ ] )? by [ ] (?=["']) {_ARGUMENT} ["']
    (?! [.,] | [ ](?:in|and|is|are)\b )  # prose would go on
"""
_UNQUOTED_IDENTIFIED_BY = rf"identified [ ] by [ ] {_ARGUMENT} (?= ; | $ | [ ](?:default|account|quota) )"


def _option(programs: str, option: str) -> Place:
    """Returns the place of the value of a program's option. `option` includes any space before the value."""
    return Place("password", rf"(?:{programs}) {_END_OF_PROGRAM} {_OTHER_ARGUMENTS} [ ] {option} {_ARGUMENT}")


def _second_argument(function: str) -> Place:
    """Returns the place of the password in a call that takes only a user's name and a password."""
    return Place("password", rf"""{function}\( ["'][^"'\n]{{0,100}}["'] , [ ]? (?=["']) {_ARGUMENT} ["'] \)""")


# Each finder under its cue, the string that a lower-cased text must contain for it to be run.
FINDERS = finders_for(
    {
        " -p": [
            # mysql -u root -pSECRET. Not the port (-P3306), nor `find`'s -print, -path, -perm or -prune.
            _option(r"mysql[a-z]{0,6} | mariadb(?:-dump)?", r"-p (?! \d{2,5}(?:[\s:]|$) | rint | ath | erm | rune )"),
            _option(r"7za? | rar", "-p"),
            Place("password", rf"sshpass [ ] -p [ ]? {_ARGUMENT}"),
            # docker login -u me -p SECRET. Not a port, an IP address with a port, a dotted name or another option.
            _option(
                r"[ ]login | mongo(?:sh|dump|restore|export|import)? | sqlcmd | ipmitool | zip | mosquitto_[ps]ub",
                r"-p [ ] (?! \d{2,5}(?:[\s:]|$) | [\d.]{7,15}: | [\w-]{1,40}\.\w | -) ",
            ),
        ],
        " -a ": [_option("redis-cli", "-a [ ]")],
        " -w ": [_option("ldap[a-z]{3,6}", "-w [ ]")],
        # curl -u me:SECRET
        "curl ": [_option("curl", rf"(?: -[a-z]{{0,3}}u[ ]? | --(?:proxy-)?user[ =] ) {_USER} :")],
        # smbclient -U me%SECRET
        "smbclient": [_option("smbclient", rf"-u [ ]? {_USER} %")],
        # sqlplus scott/SECRET@db
        "sqlplus": [Place("password", f"sqlplus {_ORACLE_LOGIN}")],
        "pdp ": [Place("password", f"(?:ex|im)pdp {_ORACLE_LOGIN}")],
        # openssl -passin pass:SECRET
        " pass:": [Place("password", rf"-pass(?:in|out|word)? [ ] pass: {_ARGUMENT}")],
        # echo SECRET | sudo -S
        "sudo -s": [Place("password", rf"{_ECHO} sudo[ ]-s")],
        # echo SECRET | docker login --password-stdin
        "-stdin": [Place("password", rf"{_ECHO} (?:sudo[ ])? (?: \w{{1,10}}[ ]login | passwd )")],
        "passwd": [
            # echo me:SECRET | chpasswd
            Place(
                "password", r"""[ "'] \w{1,40} : (?P<value> [^\s"']{3,100} ) ["']? [ ]? \| [ ]? (?:sudo[ ])? chpasswd"""
            ),
            # htpasswd -b FILE me SECRET. With -n there is no FILE, so that form is not matched.
            Place(
                "password",
                rf"htpasswd [ ] -(?![a-z]{{0,4}}n)[a-z]{{0,3}}b[a-z]{{0,3}} (?:[ ]\S{{1,100}}){{2}} [ ] {_ARGUMENT}",
            ),
        ],
        # ALTER USER app IDENTIFIED BY 'SECRET'
        "identified by": [
            Place("password", _IDENTIFIED_BY),
            Place("password", _UNQUOTED_IDENTIFIED_BY, Appearance.PASSWORD),
        ],
        "password by": [Place("password", _IDENTIFIED_BY)],
        # login("me", "SECRET")
        "auth=(": [_second_argument("auth=")],
        "auth(": [_second_argument("auth")],
        "login(": [_second_argument("login")],
        "credential(": [_second_argument("credential")],
        "credentials(": [_second_argument("credentials")],
    }
)
