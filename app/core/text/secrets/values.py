"""Tells a value that could be a secret from a placeholder, a piece of code or an ordinary word."""

from app.core.text.secrets.finder import compiled

_PLACEHOLDER = r"""(?aix)
    \[redacted
  | \$[{(] | \$env:                                                 # ${TOKEN}, $(cat file), $env:TOKEN
  | \$(?-i: [A-Z_][A-Z0-9_]* | [a-z_]+ | [a-z]+[A-Z][A-Za-z]* | \d )$  # $DB_PASS, $db_pass, $dbPass, $1
  | \{\{ | \#\{ | <[%|]                                             # template syntax and <|special tokens|>
  | %\w+%$                                                          # %TOKEN%
  | (?: % (?:\(\w+\))? [sdvq] \W? )+$                               # %s, %(name)s
  | \{[^{}]*\}$ | <[^<>]*>$ | \[[^\[\]]*\]$ | __\w+__$              # {token}, <token>, [token], __TOKEN__
  | \W*$ | x+$                                                      # only signs, or only x's
  | enc[(\[]                                                        # ENC(…), which is already encrypted
  | your (?: [-_ ] | (?-i:[A-Z]) | pass | api | key | token | secret | user | db )
  | (?: enter | insert | replace | paste | put | add ) [-_ ]
  | change [-_ ]? (?: me | this | it )$
  | (?: todo | tbd | n/a )$
  # A description of the value, such as my_test_password.
  | (?: (?: my|the|a|some|new|old|user|db|test|fake|dummy|mock|example|sample|valid|invalid|wrong|hashed
          | api|access|secret|client|auth|jwt|bearer|app|refresh|current|confirm ) [-_ ]? ){0,3}
    (?: pass(?:word|wd)? | pwd? | secret | token | key | value | string )$
  # A sign, anywhere in the value, that something was left out.
  | .*? (?: xxxx | \*\*\* | \.\.\. | … | [-_]your[-_] | [-_ ]here$ | placeholder | redacted | \$\{ )
"""
_MAX_PLACEHOLDER_CHARS = 200

_CODE = r"""(?ax)
    # A call, a subscript or a generic type: os.getenv(, tokens[i], Option<String>
    [!&*@:(]{0,2} [A-Za-z_$][\w$]* (?: (?:\??\.|->|::) [A-Za-z_$][\w$]* )*
    (?: [(\[] (?: $ | [\w$.:-]* (?:[)\](\[,=]|$) ) | <[A-Za-z]+ (?:[<>,]|$) )
    # An attribute: req.body.value, $this->value
  | [!&*@(]? [A-Za-z_$]+ (?: (?:\??\.|->|::) [A-Za-z_$]+ )+ !?$
    # An attribute or a class that is named after a secret, and may have digits: user1.password, Ed25519PrivateKey
  | (?:[A-Za-z_]\w*\.)+ (?i: \w* (?:password|secret|token|key|auth) [a-z_]* \d? )$
  | \w* (?:Private|Public)Key [A-Za-z]*$
  | [(\[{<]                   # the start of a structure
  | [|>][-+]?$                # the start of a YAML block
  | /\^ | \^ | \\\\?[A-Za-z]  # the start of a regular expression
"""

_LOCATION = r"""(?ax)
    (?:~|\.\.?)? /[a-z_.][\w.-]* (?:/[\w.-]*)* $  # /run/secrets/db, ~/.ssh/id_rsa
  | [A-Za-z]:\\                                   # a Windows path
  | \w+:// | arn:                                 # a URL or an AWS resource name
  | [\w./-]+ \.(?:pem|key|json|txt|ya?ml) $       # a file name
"""

_ORDINARY = r"""(?aix)(?:
  # Types.
    str|string|text|int|integer|number|bool|boolean|bytes|char|varchar|any|object|unknown|secretstr|uuid|[uif](?:32|64)
  # Keywords and the values of options.
  | none|null|nil|undefined|true|false|yes|no|on|off|empty|blank|unset|default|optional|await|new|self|this|that|include
  | omit|same(?:-origin)?
  # Words that describe a secret.
  | wrong|right|correct|incorrect|valid|invalid|weak|strong|secure|insecure|safe|unsafe|short|long
  | good|bad|fine|okay|simple|complex|easy|hard|secret|private|public|hidden|visible|unique|random|different|mandatory
  | necessary|important|sensitive|case-\w+|plain(?:-?text)?|clear(?:text)?|lost|stolen|forgotten|gone|sent|kept|known
  | shown|given|set|reset|here|there|below|above|what|which|present|absent|ready|enough|temporary|input|hash|write|read
  # Algorithms, encodings and standards.
  | [bs]crypt\d?|argon2\w*|pbkdf2\S*|md5|sha-?\d+|aes[-\w]*|rsa-?\d*|[hre]s(?:256|384|512)|ed25519
  | base-?64|utf-?8|oauth2?|jwt|2fa|x\.?509|sm[234]
  # Lengths, versions and dates: 6-20, 8+, 256-bit, v1.2, 2026-05-04
  | \d+-\d{1,3} | \d+\+ | \d+-?(?:bits?|bytes?|digits?|char\w*) | v?\d+(?:\.\d+)+ | \d{4}-\d\d-\d\d\S*
  # Validation rules and states.
  | required(?:\|.*)?|hashed|encrypted|expired|missing|enabled|disabled
)$"""

_WORD_WITH_SUFFIX = r"[A-Za-z][a-z]+(?:ed|ing|able|ible|less|tion|ment|ly|ous|ive|ful|al|ic|ent)$"
# Words joined by dashes, underscores or slashes, with any Markdown emphasis around them.
_WORDS = r"[*_]*[A-Za-z]+(?:[-_/][A-Za-z]+)*[*_!?]*"
_CAMEL_CASE = r"[a-z]+(?:[A-Z][a-z]{2,})+"
_PLAIN_IDENTIFIER = r"[A-Za-z_]+\d?"
_WORD_FOR_A_SECRET = r"(?i)pass|pwd|secret|token|key|hash|cred"

_TOKEN_CHARACTERS = r"(?a)[\w+/=.~%:|-]+"
# A change between letters and digits, or to a capital that doesn't begin a camelCase word.
_CHARACTER_CLASS_SWITCH = r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})"
# A random value is at least this long, and has this many switches in its first characters.
_MIN_RANDOM_CHARS = 16
_MIN_RANDOM_SWITCHES = 3
_RANDOM_SAMPLE_CHARS = 64


def is_placeholder(value: str) -> bool:
    """Returns whether a value stands in for a secret, like `${TOKEN}`, `<your key>` or `****`."""
    return bool(compiled(_PLACEHOLDER).match(value[:_MAX_PLACEHOLDER_CHARS]))


def is_code(value: str) -> bool:
    """Returns whether a value is a call, a subscript, an attribute or the start of a structure."""
    return bool(compiled(_CODE).match(value))


def is_location(value: str) -> bool:
    """Returns whether a value is a path or a URL, which tells where a secret is kept."""
    return bool(compiled(_LOCATION).match(value))


def is_ordinary(value: str) -> bool:
    """Returns whether a value is a type, a keyword, or a known word that describes a secret."""
    return bool(compiled(_ORDINARY).match(value))


def is_descriptive(value: str) -> bool:
    """Returns whether a value ends like a word that describes a password, such as "rejected" or "guessable"."""
    return bool(compiled(_WORD_WITH_SUFFIX).match(value))


def is_wordlike(value: str) -> bool:
    """Returns whether a value is made of words, with none of the digits and symbols that people put in passwords."""
    return bool(compiled(_WORDS).fullmatch(value)) and not is_random(value)


def is_variable(value: str) -> bool:
    """Returns whether a value is an identifier such as `hashed_password`, `token2` or `userInput`."""
    if compiled(_CAMEL_CASE).fullmatch(value):
        return True
    return bool(compiled(_PLAIN_IDENTIFIER).fullmatch(value) and compiled(_WORD_FOR_A_SECRET).search(value))


def is_random(value: str) -> bool:
    """Returns whether a value looks generated: it keeps switching between digits, capitals and small letters."""
    if len(value) < _MIN_RANDOM_CHARS or not compiled(_TOKEN_CHARACTERS).fullmatch(value):
        return False
    switches = compiled(_CHARACTER_CLASS_SWITCH).findall(value[:_RANDOM_SAMPLE_CHARS])
    return len(switches) >= _MIN_RANDOM_SWITCHES
