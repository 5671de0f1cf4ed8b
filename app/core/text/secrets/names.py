"""Decides what a name, such as `DB_PASSWORD` or `cacheKey`, says about its value."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from app.core.text.secrets.finder import compiled
from app.core.text.secrets.words import split_words

CHINESE_PASSWORD_NAMES = ("密码", "密碼", "口令", "授权码", "提取码")
CHINESE_KEY_NAMES = ("密钥", "秘钥", "密鑰", "金鑰", "私钥", "令牌", "凭证")


class Role(Enum):
    """What a name holds."""

    # Anything that a person might choose: password, pwd
    PASSWORD = auto()
    # A few digits.
    PIN = auto()
    # Something chosen or generated: jwt_secret
    SECRET = auto()
    # Something issued: api_key, access_token
    CREDENTIAL = auto()
    # Often no secret at all: token, salt, MAPS_KEY, password_reset
    POSSIBLE = auto()
    # More often what an entry is looked up by: key
    LOOKUP = auto()


class Name(NamedTuple):
    """What a name says about its value."""

    # The label in the redaction mark.
    kind: str
    role: Role


# Splits a name in snake_case at the last word that stands for a secret. The "key" of "monkey" or "hotkey" is not one.
_PARTS = r"""(?x)
    (?P<prefix> .* )
    (?: (?P<password> pass_?(?:word|wd|wort|phrase|code) | pwd | (?<![a-z])psk | (?:master|require)_?auth
                    | (?: (?<![a-z]) | db | require | store | key | ssh | root | bind | admin | user ) (?:pass|pw) )
      | (?P<pin> (?<![a-z]) pin (?:_?code)? )
      | (?P<token> token )
      | (?P<key> (?<!mon|tur|hot|hoc|don) key )
      | (?P<secret> secret )
      | (?P<other> (?<![a-z]) (?: auth (?:_code)? | cred(?:ential)? | salt | pepper ) )
    )
    (?P<plural> s? ) (?P<suffix> (?: _.* )? )
"""
# A suffix that only tells one secret from another: PASSWORD_2, api_key_prod
_VARIANT_SUFFIX = r"""(?x)
    (?: _ (?: \d+ | v | prod | production | dev | test | live | staging | local | value | base | data | str | string
            | old | new | confirm | confirmation | plain | raw | hex | b | material | admin | root | db | default ) )*
"""
# A suffix that makes the value a fact about the secret: password_file, token_ttl
_PROPERTY_SUFFIX = r"""(?x)
    .* _ (?: file | path | dir | url | uri | endpoint | name | names | id | ids | arn | ref | type | kind | format
           | hash | hashed | digest | sha | md | checksum | fingerprint | thumbprint | encrypted | length | len | size
           | count | limit | ttl | timeout | expiry | expires | expiration | at | time | date | version | prefix
           | header | field | label | hint | regex | pattern | policy | algorithm | alg | encoder | method | mode
           | provider | address | addr | contract | mint | program | alias | index | user | username | host
           | domain | server | port | pair | store | ring | vault | usage | error | class | selector | cache | chars
           | charset | alphabet | strength | level | symbol | template | code ) (?:_|$)
"""
# A prefix that names something public, or something else than a secret.
_HARMLESS_NAME = r"""(?x)
    (?:^|_) (?: public | pub | publishable | cache | primary | foreign | sort | partition | idempotency | row | object
              | s_3 | host | ssh | gpg | pgp | recv | site | socket | issue | project | routing | unique
              | dedupe? | lock | map | index | item | query | translation | message | shard | hash | file | kms | redis
              | search | lookup | group | record | entity | node | react | duplicate | bucket | blob | trace ) _?key
  | (?:^|_) (?: page | next | continuation | sync | [be]os | pad | unk | max | min | num | per | cancellation | resume
              | unexpected | illegal | client_request | public | cursor | design | input | output | total
              | lock | change | idempotency | creation | starting | pagination ) _?token
  | (?:^|_) (?: first | second | third | render | test | tests | proxy | fastcgi | uwsgi | grpc | multi | low | high
              | debug | module | function | band | forward | backward | single
              | one | two | last | final | all | llvm | shadow ) _pass$
  | (?:^|_) (?: existing | pull | tls ) _secret
  | (?:^|_) (?: hashed | encrypted ) _
  | ^oldpwd             # the shell's previous directory
  | (?:^|_) signingkey  # git's setting, which holds a key's id
"""
# A prefix that makes the name that of an action, a label or a message: showPassword, FORGOT_PASSWORD
_ACTION_PREFIX = r"""(?x)
    (?:^|_) (?: show | hide | forgot | forget | reset | change | update | enter | repeat | retype | invalid | wrong
              | incorrect | missing | no | has | is | use | need | toggle | label | error | errors | err | msg | btn
              | get | check | validate | verify | ask | prompt | remember | save | empty | weak | clear | remove ) _
"""
# The pins of a circuit board and pinned versions are not PINs.
_OTHER_PIN = r"(?i)gpio|led|version"
# A prefix that makes a "key" or a "token" a credential: api_key, refresh_token
_CREDENTIAL_PREFIX = r"""(?x)
    (?: api | access | private | priv | app | auth | master | signing | sign | encryption | encrypt | license | account
      | subscription | client | refresh | bot | session | bearer | admin | shared | jwt | aes | hmac | secret ) _?$
"""
# `SOME_NAME=` at the end of a text. A random value after it is a secret, unless the name matches `_IDENTIFYING_NAME`.
_VARIABLE = r"""(?<![\w$-])(?P<name>[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)=["']?$"""
_IDENTIFYING_NAME = r"""(?x)
    (?: ids? | sha\d* | rev | sum ) (?:_|$)
  | hash | md5 | digest | commit | revision | version | tag | build | pub | site | client | user | addr | name | host
  | url | path | dir | file | bucket | project | account | tenant | zone | sheet | folder | program | mint | cert
  | print | nonce | trace | cursor | data | cache | page | char | alphabet | code | model
"""


def ends_with_secret_variable(text: str) -> bool:
    """Returns whether a text ends with `NAME=`, where a generated value would be a secret."""
    variable = compiled(_VARIABLE).search(text)
    return variable is not None and not compiled(_IDENTIFYING_NAME).search(variable["name"].lower())


def classify_name_after(before: str, name: str) -> Name | None:
    """Returns what a name holds, given the text shortly before it, or None if it holds no secret."""
    last_word = before[:-1].rpartition(" ")[2].rpartition(".")[2] if before.endswith((" ", ".")) else ""
    classified = classify_name(name, last_word if last_word.isalpha() else "")
    # In an AWS resource name, such as arn:aws:…:secret:name, a name follows "secret:".
    if classified is None or (before.endswith(":") and "arn:" in before):
        return None
    if classified.role is Role.PIN and compiled(_OTHER_PIN).search(before + name):
        return None
    if classified.kind == "api-key" and classified.role is Role.POSSIBLE and "gpg " in before:
        # An option that takes the id of a key.
        return None
    if classified.role is Role.LOOKUP and "ssid" in before.lower():
        # After a Wi-Fi network's name (SSID), "key" means its password.
        return Name("password", Role.POSSIBLE)
    if classified.role is Role.LOOKUP and not before[-2:].isascii():
        # In Chinese prose, "key" means an API key.
        return classified._replace(role=Role.POSSIBLE)
    if name.lower() == "pass" and "user" in before.lower():
        return classified._replace(role=Role.PASSWORD)
    return classified


@lru_cache(maxsize=1024)
def classify_name(name: str, previous_word: str = "") -> Name | None:
    """Returns what a name holds, or None if it holds no secret.

    `previous_word` can be part of the name, as in "API key", "cache key" or `errors.password`.
    """
    if not name.isascii():
        return _classify_chinese_name(name)
    name_words = split_words(name)
    if len(name_words) == 1:
        name_words = split_words(previous_word) + name_words
    snake_name = "_".join(name_words)
    parts = compiled(_PARTS).fullmatch(snake_name)
    if not parts or compiled(_HARMLESS_NAME).search(snake_name) or compiled(_PROPERTY_SUFFIX).match(parts["suffix"]):
        return None

    is_variant = compiled(_VARIANT_SUFFIX).fullmatch(parts["suffix"])
    # In prose the previous word may be a verb: "reset password: …" does give a password.
    is_action = compiled(_ACTION_PREFIX).search("_".join(split_words(name)))
    is_plain = bool(is_variant) and not is_action
    if parts["password"]:
        is_clear = is_plain and name.lower() != "pass" and not parts["plural"]
        return Name("password", Role.PASSWORD if is_clear else Role.POSSIBLE)
    if parts["pin"]:
        return Name("password", Role.PIN) if is_plain else None
    if parts["secret"]:
        return Name("secret", Role.SECRET if is_plain and not parts["plural"] else Role.POSSIBLE)
    if parts["other"]:
        return Name("secret", Role.POSSIBLE)
    kind = "token" if parts["token"] else "api-key"
    return Name(kind, _role_of_key_or_token(name, kind, parts["prefix"], is_plain))


def _classify_chinese_name(name: str) -> Name:
    if name in CHINESE_PASSWORD_NAMES:
        return Name("password", Role.PASSWORD)
    # 凭证 also means a voucher.
    return Name("secret", Role.POSSIBLE if name == "凭证" else Role.CREDENTIAL)


def _role_of_key_or_token(name: str, kind: str, prefix: str, is_plain: bool) -> Role:
    """Returns the role of a name with "key" or "token" in it, given the `prefix` before that word.

    `is_plain` is false if the rest of the name suggests something other than the secret itself, as in `reset_token`.
    """
    if compiled(_CREDENTIAL_PREFIX).search(prefix):
        if not is_plain:
            return Role.POSSIBLE
        return Role.SECRET if prefix.endswith(("secret", "secret_")) else Role.CREDENTIAL
    if kind == "token":
        return Role.CREDENTIAL if is_plain and name.isupper() else Role.POSSIBLE
    has_own_prefix = not name.lstrip("-_").lower().startswith("key")
    return Role.POSSIBLE if has_own_prefix or name == "KEY" else Role.LOOKUP
