"""Reads the text around a value that looks like a secret, for a hint that it is one.

The text that is passed here is short and in lower case. The patterns that read the text before
a value end with `$`.
"""

from app.core.text.secrets.finder import compiled

# A quick first check: a value is looked at further only if one of these strings is near it. Most values have none.
_HINTS = """
    pass pw secret token key cred auth login logon sign user admin root account conn salt seed hmac crypt fernet jwt
    sess ssh wifi wi-fi wpa ssid network secure alias alchemy infura priv cipher unseal wallet curl appid app_id code=
    akia ltai akid client cookie community ftp smtp imap ldap sql pdo postgres _pat _pk chararray access
    加签 密 账 帐 令 钥 鑰 凭 登 用户
"""
_HINT_WORDS = _HINTS.split()
# Or one of these: "log in", an option, a short name of a key, an e-mail address, a port or an IP address.
_HINT_SHAPES = (
    r"(?x) log(?:ging|ged)?[ -][io]n | -(?<=[ ]-)[a-z]\b | k\b(?<=[ast]k) | @\w+\. | :\d{4}: | \.\d+\.\d+\.\d"
)

# Quotes and brackets between a hint and the value.
_OPENING = r"""[ \t]{0,8} (?: \[\]byte\( )? [b@]? [\\"'`*“「(\[{]{0,3} $"""
# Directly before the value, these say that it is something else.
_OTHER_LABEL = rf"""(?x)
    (?: (?<![a-z]) (?: user(?:[ _]?name)? | account | login | name | host | server | db | database | schema | table
                     | ssid | code | error | commit | branch | tag | version | ticket | issue | build | order | job
                     | hash | sha\d* | md5 | digest | checksum | fingerprint | etag | nonce | revision | serial
                     | (?:public|pub|cache|idempotency|gpg|host|site|primary|object|issue)[ _-]?key | address | ssh-\w+
                     | enc | bucket | model | file | image | pod | container | request | trace | session | -u )
      | (?<!app)id | 账[号户] | 帐号 | 用户名? | 编号 | 单号 | 错误码 | 提交 | 哈希值? | 指纹 | 公钥 | 版本 | 分支
      | 地址 | 摘要 | 主机 | 文件 | 名[称字]? | 工单 | 订单 )
    ["'`*]{{0,2}} [ ]? (?: [:：=是为#] | is | was )? {_OPENING}
  | \b (?: md5 | sha\d* | hash ) \( \w{{1,20}} \) [ ]? = [ ]? $
  | , [ ]? password , [ ]? ["'] $  # the argument after the password
  | \b (?: for | in | on | at | of | from | by | see | since | via | after | before | under | than ) [ ] ["'`]? $
"""
# The value is assigned to a name, which `assignments` judges.
_ASSIGNMENT = rf"""(?x)
    (?: \w [ ]? = | \w["'] [ ]? : | (?: ^ | \n | [{{,] ) [ \t-]{{0,40}} [\w.-]{{1,40}} : (?=[ "']) ) {_OPENING}
"""
# Assignments to a general name, such as `value =` or `passwords:`. An earlier hint still applies to their value.
_NEUTRAL_ASSIGNMENT = rf"""(?x)
    (?: password | secret | token | key ) s ["']? [ ]? [:=] (?=[ ]?[\[({{]) {_OPENING}
  | \b (?: default | value | body | text | string | plain ) ["']? [ ]{{0,8}} [=:] {_OPENING}
  | (?: password | secret | token | api_?key ) s ["']? [ ]? [:=] [ {{]{{0,3}} (?: \n [ \t] [^\n]{{1,60}} ){{0,3}}
    ["']? [\w.-]{{0,30}} ["']? : {_OPENING}  # an entry of a mapping such as `passwords:`
"""
# Words and signs that announce a value directly after them, as in "the password is …" or "try …".
_PRESENTER = rf"""(?x)
    (?: \b (?: is | was | it's | its | be | to | now | use | using | try | tried | with | set | or | and | it | typed? )
      | [:：=\n是为成个用试填入从和者，—>] | [ ]- | [ ]--value | \|\| | \?\? ) {_OPENING}
  | ["'`“「] $
"""
# What may come between a line and a value below it that it introduces.
_GAP_BELOW = rf"""(?x)
    \n (?: \s{{0,12}} (?: ```\w{{0,10}} \s{{1,4}} | -[ ] )?  # empty lines, a code fence or a list's dash
         | (?: [ ]+ (?:type|description|sensitive) [^\n]{{1,60}} \n ){{0,2}}
           [ \t]{{1,20}} "? (?: value | default ) "? [ ]{{0,12}} [:=] )  # the field that holds a record's value
    {_OPENING}
"""
# Matches everything before the last sentence of a text.
_LAST_SENTENCE_END = r"(?s).*(?:(?<!\?)[.?!] |。)"
# How far before a value a word such as "password" still refers to it.
_MENTION_CHARS = 72
# How many characters at the end of a text `_ends_with` searches.
_LABEL_CHARS = 36

# Hints of a password.
_PASSWORD_WORD = r"""(?x)
    pass(?:word|wd|phrase|code) | \bpwd?\b | [_<]pass\b | \bcred(?:ential)?s\b | [密账]密?[码碼] | 口令
"""
_PASSWORD_WORD_ABOVE = r"""(?x)
    pass (?: word [^\n]{0,20} \n [^\n]{0,20} \. (?: send\w{0,5} | type | fill ) \( ["']  # a script answers a prompt
           | words: (?: \n [ \t] [^\n]{1,60} ){1,3} ) $                                 # an entry of a mapping
"""
_LOGIN_WORD = r"""(?x)
    \b (?: pass | log[ -]?(?:in|on) | auth | connect | ssh | root | admin ) \b | sql\b | authenticat
  | wi-?fi | wpa | ssid | network[ ] | 登[录陆] | [账帐][号户]
  | \( [^()]* ["'] , [ ]? ["'] $  # an argument after a string, such as a user's name
"""
# Directly after a value, as in "… is my password".
_PASSWORD_AFTERWARDS = r"""(?x) ["'`”」]? [ ]?
    (?: (?: is | as | was | for ) [ ] (?: the | my | its | a | our | your ) [ ] (?: \w{1,20}[ ] ){0,2} password
      | \.tochararray
      | [，,]? [ ]? [这那]? (?: 就?是 | 作为 | 当作? ) [^\n，。]{0,10} (?: 密码 | 口令 ) (?! [错不字的重] ) )
"""
# After these, the word "password" may follow the value instead.
_TYPED = rf"""(?x)
    (?: 输入了? | 试了 | typed | entered | tried | rejects | accepts | echo(?:[ ]-n)? | printf[ ]\S{{1,8}} ) {_OPENING}
"""
_USER_NAME = r"[\w.@+-]{2,40}"
_WELL_KNOWN_USER = r"(?: admin | administrator | root | sa | postgres | \w{1,30}@[\w.]{1,30}\.[a-z]{2,7} )"
# A user's name directly before the value, which is then that user's password.
_AFTER_USER_NAME = rf"""(?x)
    (?: log[ -]?in | sign[ -]?in | cred | account | user | auth | ssh | [ ]-[au](?=[ ])
      | 账[号户] | 帐号 | 用户 | 登[录陆] )
    [^\n/]{{0,30}}? [\s:：="'是] (?!page|form) {_USER_NAME} (?: [ ]?/[ ]? | : ) `? $             # login: bob / …
  | (?<![\w/.-]) (?<!chown[ ]) (?!root/(?:lib|bin|app|src)) {_WELL_KNOWN_USER}
    (?: [ ]?/[ ]? | : | \r?\n ) $                                                   # root:…
  | (?: 账密 | 账号密码 ) [ :：]{{0,2}} {_USER_NAME} [ ] $
  | \b (?:admin|root) [ ]? (?:和|and) {_OPENING} | [^ -~] [ ]? (?:admin|root) [ ] $
  | (?:log|sign) \w{{0,4}} [ ]? in [^\n.]{{0,30}} [ ] (?:with|using|and) {_OPENING}
  | : \d{{4}} : [\w*-]{{1,40}} : [\w-]{{1,40}} : $                                   # a line of .pgpass
"""
_PASSWORD_IN_CODE = rf"""(?x)
    # login("me", "…")
    (?: login | connect | auth | credential | signin | wifi\.begin | create_?(?:super)?user | mysql | pdo | ftp | smtp )
    [\w.]{{0,30}} (?:[ ]=[ ])? \(
    (?: [^()\n]{{0,80}} (?: (?<!localhost)["'] | user\w{{0,4}} | ssid | email ) | [\w.]{{1,30}} )
    , [ ]? (?:some\()? ["'] $
  | ["'] {_WELL_KNOWN_USER} ["'] , [ ]? ["'] $                              # "root", "…"
  | (?: \.auth | bcrypt\.\w{{1,12}} | hashpw | encoder\.encode | jwt\.\w{{1,8}} ) \( (?: [^()\n]{{1,40}} , )? {_OPENING}
  | connect\( ["'] \w{{1,30}} / $                                           # connect("scott/…@db")
  | (?<![a-z]) salt ["']? [ ]? [:=] {_OPENING}
"""
_PASSWORD_IN_COMMAND = rf"""(?x)
    (?: (?: add_user | change_password | net[ ]user | wpa_passphrase | htpasswd[ ]-(?:nb|bn)\w?
          | alias[ ]set[ ]\S{{1,30}}[ ]\S{{1,60}} ) [ ] \S{{1,40}} [ ]  # after a user's name
      | /user: \S{{1,40}} [ ] | [ ]/p: | [ ]-u[ ]\w{{1,40}} ,
      | (?: [ ]-u | --user | openssl | keychain | ossutil | signtool ) [^\n|;&]{{0,80}} [ ] [-/][pak] [ ]?  # an option
      | ssh-keygen [^\n|;&]{{0,80}} [ ] -[np] [ ] | option [ ] key [ ]
      | (?: >[ ] | ^ | \n ) auth [ ] (?: \w{{1,30}} [ ] )? | [ ]on[ ]>                         # Redis
      | \b (?: (?:secret|password)[ ](?:\d|cipher|simple) | snmp[^\n]{{0,10}}community ) [ ]   # routers
      | securestring [ ] )
    {_OPENING}
"""

# MySQL's programs ask for the password after a bare -p. What follows it is the database.
_MYSQL_DATABASE = r"(?:mysql|mariadb)[a-z-]{0,6} [^\n|;&]{0,80}-p $"

# Hints of a key or a token.
_KEY_WORD = r"""(?x)
    secret | token(?!iz) | key(?<!monkey|hotkey)(?![bw]) | credential | password | unseal | signing | \b[ast]k\b
  | 密[钥码鑰] | 秘钥 | 私钥 | 令牌 | 凭[证据] | 加签
"""
# Unlike the bare words "key" and "token", these mean a credential.
_CREDENTIAL_MENTION = r"""(?x)
    (?: api[ _-]?key | (?:my|the|this|new|access|our)[ ]token | secret | password | 密[钥码] | 私钥 | 令牌
      | 的[ ]?(?:key|token) )
    [^\n]{0,32} \s{0,12} .? $
"""
# Before a value, these make it a hash or an id, even if a key is mentioned too.
_OTHER_TOPIC = r"""(?x)
    (?: public | \bpub\b | fingerprint | cache | commit | hash | checksum | digest | \bsha | md5 | idempoten | gpg | pgp
      | (?:page|next|continuation)[ _]?token | recv-key | keyserver | websocket | contract | duplicate
      | primary | foreign | 公钥 | 指纹 | 缓存 | 哈希 | 提交 | 合约 | 主键 | 幂等 )
    [^\n]{0,40} $
"""
# Names, commands, calls and URLs that are directly followed by a key.
_KEY_PLACE = rf"""(?x)
    (?: (?: (?<![a-z]) (?: [ast]k | salt | app_?code | hmac | signing | (?:totp|otp|mfa|2fa)[ _]seed | sessdata
                       | (?: encrypt(?:ion)? | cipher | priv(?:ate)? | access | secret_id ) (?! [ ][^:=] ) )
          | [?&]appid | _pat | (?:wallet|deployer)_pk | sonar\.login | (?:php|j|net_)sess(?:ion)?id )
        ["']? [ ]? [:：=是为 ]                                       # a name too short or too rare to be a cue
      | \b (?: vault | wandb | hf | cargo ) [ ] login [ ]
      | (?: ^ | [\n`] | [$&][ ] ) (?! user | fix ) [a-z-]{{2,20}} [ ] (?: login | auth )
        (?: (?: [ ][a-z]{{2,8}} )? [ ]-[tk] )? [ ]                   # any program's login
      | curl [^\n]{{0,60}} [ ]-u [ ]                                 # a key in the place of a user's name
      | (?: fernet | hmac\.new | aes\.new | createhmac | credentials? | jwt\.\w{{1,8}} | auth\w{{0,12}}
          | cookieparser | signwith | wallet | (?:private|secret|from)_?key\w{{0,12}} | cipher\w{{0,4}}
          | (?:en|de)crypt\w{{0,4}} )
        \( (?: [^()\n]{{1,60}} , )?                                  # a call that takes a key
      | (?: infura\.io/v3 | alchemy\.com/v2 ) /
      | \b (?: akia | ltai | akid ) \w{{12,40}} [\s,:/|"']{{1,4}} )  # the second half of a cloud's access key
    {_OPENING}
"""
# The places of a key that are also those of hashes and ids.
_LIKELY_KEY_PLACE = rf"""(?x)
    (?: [?&]code= | sessionid ["']? [ ]? [:=] | client [^()\n]{{0,30}} \( (?: ["'][^()\n]{{1,70}} , )? (?=[ ]?["']) )
    {_OPENING}
"""
# Directly after a value, as in "… is our API key".
_KEY_AFTERWARDS = r"""(?x) ["'`”」]? [ ]?
    (?: (?: is | as ) [ ] (?: the | my | our | your ) [ ] (?: \w{1,20}[ ] ){0,2} (?: token | secret | api[ ]key )
      | [，,]? [ ]? [这那]? (?: 就?是 | 作为 ) [^\n，。]{0,20} (?: 密钥 | 令牌 | token | secret | key ) )
"""


def has_any_hint(surroundings: str) -> bool:
    """Returns whether a text has to do with logins, keys or servers at all."""
    return any(word in surroundings for word in _HINT_WORDS) or _matches(_HINT_SHAPES, surroundings)


def suggests_password(before: str, after: str, is_distinctive: bool, is_made_up: bool) -> bool:
    """Returns whether the text around a value says that the value is a password.

    The text must have passed `has_any_hint`. A distinctive value, such as `Kite#2042`, is seldom anything else, so it
    needs no further hint. A made-up one, such as `kite2042xq`, needs only a mention of a password or a login on its
    line.
    """
    if before.endswith("-p ") and not is_distinctive and _matches(_MYSQL_DATABASE, before):
        return False
    if _is_place_of_password(before) or compiled(_PASSWORD_AFTERWARDS).match(after):
        return True
    is_named_later = _matches(_PASSWORD_WORD, after.partition("\n")[0]) and (is_made_up or _ends_with(_TYPED, before))
    if is_distinctive or is_named_later or _is_introduced_as_password(before, is_made_up):
        return not _ends_with(_OTHER_LABEL, before)
    return False


def suggests_key(before: str, after: str, could_be_id: bool) -> bool:
    """Returns whether the text around a random value says that it is a key or a token.

    A value that could be a commit's hash or a record's id needs a stronger hint.
    """
    if _matches(_KEY_PLACE, before) or compiled(_KEY_AFTERWARDS).match(after):
        return True
    if not could_be_id and _matches(_LIKELY_KEY_PLACE, before):
        return True
    introduction = _introduction(before)
    sentence_end = compiled(_LAST_SENTENCE_END).match(introduction.rstrip("。 "))
    sentence = introduction[sentence_end.end() :] if sentence_end else introduction
    if not _matches(_KEY_WORD, sentence) or _is_assigned(before):
        return False
    if _matches(_OTHER_TOPIC, before) or _ends_with(_OTHER_LABEL, before):
        return False
    return not could_be_id or (_ends_with(_PRESENTER, before) and _matches(_CREDENTIAL_MENTION, before))


def _is_place_of_password(before: str) -> bool:
    could_be_code = before.endswith(("'", '"')) or "(" in before or "salt" in before
    if could_be_code and _matches(_PASSWORD_IN_CODE, before):
        return True
    return _matches(_AFTER_USER_NAME, before) or _matches(_PASSWORD_IN_COMMAND, before)


def _is_introduced_as_password(before: str, is_made_up: bool) -> bool:
    introduction = _introduction(before)
    if _matches(_PASSWORD_WORD, introduction) or _matches(_PASSWORD_WORD_ABOVE, before):
        is_introduced = is_made_up or _ends_with(_PRESENTER, before)
    else:
        is_introduced = is_made_up and _matches(_LOGIN_WORD, introduction)
    return is_introduced and not _is_assigned(before)


def _introduction(before: str) -> str:
    """Returns the end of the line that leads up to a value: its own, or the one above if it stands alone."""
    gap = compiled(_GAP_BELOW).search(before)
    lines = before[: gap.start()] if gap else before
    return lines.rpartition("\n")[2][-_MENTION_CHARS:]


def _is_assigned(before: str) -> bool:
    has_sign = "=" in before or ":" in before
    return has_sign and _matches(_ASSIGNMENT, before) and not _matches(_NEUTRAL_ASSIGNMENT, before)


def _matches(pattern: str, text: str) -> bool:
    return bool(compiled(pattern).search(text))


def _ends_with(pattern: str, text: str) -> bool:
    """Searches only the end of a text, which is quicker."""
    return bool(compiled(pattern).search(text, max(0, len(text) - _LABEL_CHARS)))
