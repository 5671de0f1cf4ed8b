"""Recognises the values that are never secrets: placeholders, code, locations and technical terms."""

from app.core.text.secrets import words
from app.core.text.secrets.finder import compiled

# How much of a value is read to decide what it is.
MAX_EXAMINED_CHARS = 160

_PLACEHOLDER = r"""(?aix)
    \$[{(] | \$env: | \$\$?\w+ (?: \.[a-z_.]+ | [:/]\$\w+ )$   # ${TOKEN}, $(cat file), $env:TOKEN, $cfg.token
  | \$\$? (?-i: [A-Z_][A-Z0-9_]* | [a-z_]+\d? | [A-Za-z][a-z]+(?:[A-Z][a-z]+)+\d? | [A-Z][a-z]+ | \d )$  # $DB_PASS
  | \{\{ | [#%]\{ | <[%|?] | \\\(                             # template syntax and <|special tokens|>
  | %[\w():]+%$ | @[a-z_.]+@?$ | :[a-z_]+$ | ![a-z_]+$        # %TOKEN%, the parameters of SQL, YAML's tags
  | (?: % (?:\(\w+\))? [sdvqr] \W? )+$                        # %s, %(name)s
  | (?! (?=.*\d) .* [a-z\d][!@#$%^&*][a-z\d] )                # unless a password's digits and signs are inside:
    (?: \{[^{}]*\} | <[^<>]*> | \[[^\[\]]*\] | __\w+__ )$     # {token}, <token>, [token], __TOKEN__
  | \W*$ | [x\W]+$ | [0-]{8,}$                                # only signs, x's or zeros
  | @microsoft\.keyvault\(                                    # a reference to Azure Key Vault
  | enc[(\[] | \{cipher\}                                     # a value that is already encrypted
  | your (?: [-_ ] | (?-i:[A-Z]) | pass | api | key | token | secret | user | db )
  | (?: enter | insert | replace | paste | put | add | fill | generate | choose ) [-_ ]
  | (?: please [-_ ]? )? (?: change | replace | fix ) [-_ ]? (?: me | this | it ) (?: $ | [-_ ][a-z] | ! )
  | (?: todo | tbd | foo | bar | foobar | abc | xyz | example | dummy | sample | test | fake | mock )$
  # A description of the value, such as my_test_password.
  | (?: (?: my|the|a|some|new|old|user|db|test|fake|dummy|mock|example|sample|valid|invalid|wrong|hashed
          | api|access|secret|client|auth|jwt|bearer|app|refresh|current|confirm ) [-_ ]? ){0,3}
    (?: pass(?:word|wd|phrase)? | pwd? | secret | token | key | value | string ) :?[ ]? $
  # A sign, anywhere in the value, that something was left out or is filled in later.
  | .*? (?: xxxx | \*\*\* | \.\.\. | … | [-_]your(?:[-_]|(?-i:[A-Z][a-z]{2})) | [-_ ]here$
          | placeholder | redacted | (?-i:EXAMPLE) | \$\{ | \{[a-z_.]+\} | <[a-z_ -]+> )
"""

_CODE = r"""(?ax)
    # A call, a subscript or a generic type: os.getenv(, tokens[i], Option<String>
    [!&*@:(+-]{0,2} [A-Za-z_$][\w$]* (?: (?:[?!]?\.|->|::) [A-Za-z_$][\w$]* )* !?
    (?: [(\[{] (?: $ | [&*]? [\w$.:>+-]* (?:[)\](\[{,=]|$) ) | <[\w:.]+ (?:[<>,\[]|$) )
    # An attribute: req.body.value, $this->value
  | [!&*@(]? [A-Za-z_$]+ (?: (?:[?!]?\.|->|::) [A-Za-z_$]+ )+ [!?]?$
  | [&*]? (?: self | this | cls | args | opts | options | config | cfg | settings | env | process | var | req ) \.\w
    # An attribute that is named after a secret, and may have digits: user1.password
  | [&*]? (?: [A-Za-z_$]\w* (?:\??\.|->|::) )+ (?i: \w* (?:pass|pwd|secret|token|key|auth|value|text) [a-z_]* \d? )$
  | \* [)>] | \* \w+ \( | \w+_t \*+ $              # a pointer's type
  | [&*]{1,2} [A-Za-z_]+ \d? $                    # a reference or a pointer
  | [(\[{<] (?! .* [A-Za-z\d][!@#$%^&*][A-Za-z\d] )  # the start of a structure, unless a password's signs follow
  | [|>][-+]?$                                    # the start of a YAML block
  | --? [a-z][a-z-]* \d{0,3} (?:=|$)                      # a flag
"""
_REGULAR_EXPRESSION = r"""(?x)
    /?\^[(\[\\.] | \(\?[:=!iPx<]                                 # an anchor or a group at the start
  | .* (?: \\[dwsS][+*{] | \[[\w^-]*(?:a-z|A-Z|0-9) | \.[*+]\)?$ | \][*+]$ )  # a class of characters
"""

_LOCATION = r"""(?ax)
    (?: ~ | \.\.? | \$\w+ ) / [\w./-]* $                  # ~/.ssh/id_rsa
  | / (?: [a-z_.][a-z\d_.-]* | Users | Library | Volumes ) (?: / [\w./@:-]* )? $  # /run/secrets/db
  | [A-Za-z]:[\\/]                                        # a Windows path
  | [a-z][a-z\d+]*:// | arn: | urn: | (?:file|env|classpath|vault|ref|ssm|secret|keyring): # a URL or a reference
  | [\w./@-]+ \. (?: pem|key|crt|cer|pub|p12|pfx|p8|jks|keystore|gpg|asc|enc|env|json|txt|ya?ml|toml|ini|conf|cfg|xml
                   | properties|csv|log|md|sql|db|sh|py|[jt]sx?|vue|go|rs|java|kt|rb|php|cs|cpp|html|css|png|jpg|svg
                   | pdf|zip|gz|bin|kdbx|xlsx|docx ) (?: :\d+ ){0,2} $
  | id_ (?: rsa | ed25519 | ecdsa )                       # the file of an SSH key
  | (?: [\w.+-]+@ )? (?: [a-z\d-]+\. )+ (?: com|org|net|io|cn|dev|edu|gov|local|internal|example|test ) (?: :\d+ )? $
  | (?: [\w-]+@ )? (?: \d{1,3}(?:\.\d{1,3}){3} | localhost ) (?: [:/]\d+ ){0,2} $
"""

_TECHNICAL_TERM = r"""(?aix)(?:
  # Algorithms, encodings and standards, with their parameters.
    (?: [bs]crypt\d? | argon2(?:id|i|d)? | pbkdf2 | md[45] | sha-?\d{1,3} | aes-?(?:128|192|256)? | rsa-?(?:\d{4})?
      | [hrep]s(?:256|384|512) | (?:ed|x|curve)25519 | (?:sec|nist)?p-?(?:256|384|521)(?:[kr]1)? | x?chacha20 | hmac
      | scram | blake[23][bs]? | 3?des | sm[234] | pkcs\#?\d+ | wpa[23]? | tls(?:v?1\.\d)? | base-?(?:32|58|64)(?:url)?
      | utf-?(?:8|16)(?:mb4|[lb]e)? | oauth-?2? | jwt | [2m]fa | t?otp | fido2 | x\.?509 | (?:rfc|iso|fips)-?\d+
      | 1password )
    (?: [-_/+]? (?: sha-?\d* | hmac | gcm | cbc | ecb | ctr | oaep | psk | poly1305 | with | rsa | 128 | 256 | 512 ) )*
  | (?: u?int | float | bytes | [uif] ) (?: 8 | 16 | 32 | 64 | 128 | 256 )  # number types
  | n? (?: var )? char2? \( .* | required \| .*                             # column types and validation rules
  # Amounts: 6-20, 8+, 256-bit, 0.35s, 98%, 12/12, 640x480
  | \d{1,3} [-~/] \d{1,3} | \d+ [+%] | \d{1,4} (?: x\d{1,4} ){1,3}
  | [\d.,]{1,7} -?
    (?: bits? | bytes? | digits? | char[a-z]* | [mnu]?s | sec | min | [hdk] | days? | hours? | [kmg]i?b | px )
  | [v^~]? \d+ (?: \.\d+ )+ (?: -[a-z]+[.\d]* )?                            # versions
  | \d{4} [-/] \d\d? [-/] \d\d? (?: t\S* )? | \d\d?:\d\d (?: :\d\d )?       # dates and times
  | (?-i: (?:Test|Benchmark|Example) [A-Z][a-z]+ \w* / .* )                 # a subtest in Go
  | \# [\da-f]{3,8}                                                         # a colour
  | [\d_-]{0,12} abcdefghijklmnopqrstuvwxyz .*                              # an alphabet
  | 0x [\da-f]{1,8} u?l{0,2}                                                # a constant in hexadecimal
  | \d{2,5} : \d{2,5} (?: /tcp | /udp )?                                    # a mapping of ports
  # Hashes that name their algorithm.
  | \$ (?: 2[aby] | argon2\w* | [156y] | apr1 | pbkdf2[\w-]* | scrypt ) \$ .*
  | pbkdf2[_:]sha.* | \{ (?:bcrypt|s?sha) \} .*
  | (?: sha\d{1,3} | md5 ) [-:=] .{20,}
)"""


def is_placeholder(value: str) -> bool:
    """Returns whether a value stands in for a secret, like `${TOKEN}`, `<your key>` or `****`."""
    return bool(compiled(_PLACEHOLDER).match(value[:MAX_EXAMINED_CHARS]))


def is_code(value: str) -> bool:
    """Returns whether a value without quotes is a call, a subscript, an attribute or the start of a structure."""
    return bool(compiled(_CODE).match(value[:MAX_EXAMINED_CHARS]))


def is_pattern_or_location(value: str) -> bool:
    """Returns whether a value is a regular expression, a path or an address."""
    sample = value[:MAX_EXAMINED_CHARS]
    return bool(compiled(_LOCATION).match(sample) or compiled(_REGULAR_EXPRESSION).match(sample))


def is_harmless(value: str) -> bool:
    """Returns whether a value is no secret, whatever it is called and whether or not it is in quotes."""
    sample = value[:MAX_EXAMINED_CHARS]
    return bool(
        words.is_ordinary(sample)
        or is_placeholder(sample)
        or compiled(_TECHNICAL_TERM).fullmatch(sample)
        or is_pattern_or_location(sample)
    )
