"""Reads the text around a value that looks like a secret, for a hint that it is one.

All the text that is passed here is in lower case, and short.
"""

from app.core.text.secrets.finder import compiled

# Any of the hints below contains one of these. Most values have none near them.
ANY_HINT = r"""(?x)
    pass | pw | secret | token | key | cred | auth | log[ -]?(?:in|on) | sign | user | admin | root | account | conn
  | salt | seed | hmac | crypt | fernet | jwt | sess | ssh | wifi | secure | alias | alchemy | infura | [ ]-[pwak]
  | [as]k\b | app_?(?:id|code) | akia | ltai | akid | @\w+\. | :\d{4}: | [密账帐令钥鑰凭登用]
"""

# Quotes and brackets between a hint and the value.
_OPENING = r"""[ \t]{0,8} (?: \[\]byte\( )? [b@]? [\\"'`*“「(\[]{0,3} $"""
# Directly before the value, these say that it is something else.
_OTHER_LABEL = rf"""(?x)
    (?: (?<![a-z]) (?: user(?:[ _]?name)? | account | login | name | host | server | db | database | schema | table
                     | ssid | u?u?id | code | error | commit | branch | tag | version | ticket | issue | build | order
                     | hash | sha\d* | md5 | digest | checksum | fingerprint | etag | nonce | revision | serial
                     | (?:public|pub|cache|idempotency|gpg|host|site|primary|object|issue)[ _-]?key | address | job
                     | ssh-\w+ | bucket | model | file | image | pod | container | request | trace | session | -u )
      | (?<!app)id | 账[号户] | 帐号 | 用户名? | 编号 | 单号 | 错误码 | 提交 | 哈希值? | 指纹 | 公钥 | 版本 | 分支 | 地址
      | 摘要 | 主机 | 文件 | 名[称字]? | 工单 | 订单 )
    ["'`*]{{0,2}} [ ]? (?: [:：=是为#] | is | was )? {_OPENING}
  | , [ ]? password , [ ]? ["'] $  # the argument after the password
  | \b (?: for | in | on | at | of | from | by | see | since | via | after | before | under | than ) [ ] ["'`]? $
"""
# The value is assigned to a name, which `assignments` judges.
_ASSIGNMENT = rf"""(?x)
    (?: \w [ ]? = | \w["'] [ ]? : | (?: ^ | \n | [{{,] ) [ \t-]{{0,40}} [\w.-]{{1,40}} : (?=[ "']) | <\w{{1,40}}> ) {_OPENING}
"""
_DEFAULT_VALUE = rf"(?x) \b (?: default | value | body | text ) [ ]{{0,8}} [=:] {_OPENING}"

_PASSWORD_WORD = r"(?: pass(?:word|wd|phrase|code) | \bpwd?\b | _pass\b | \bcred(?:ential)?s\b | 密码 | 密碼 | 口令 )"
# The rest of a sentence, and then any empty lines before the value.
_SAME_SENTENCE = r"(?: (?![.?!][ ]) [^\n。] ){0,60}? (?: \s{1,12} (?: ```\w{0,10} \s{1,4} | -[ ] )? )?"
_PASSWORD_MENTION = rf"(?x) {_PASSWORD_WORD} (?: [^\n]{{0,60}}? (?: \s{{1,12}} (?: ```\w{{0,10}} \s{{1,4}} )? )? ) {_OPENING}"
# Directly before a value, these present it.
_PRESENTER = rf"""(?x)
    (?: \b (?: is | was | it's | its | be | to | now | use | using | try | tried | with | set | or | and | it | typed? )
      | [:：=\n是为成个用试填，—>] | [ ]- | \|\| | \?\? ) {_OPENING}
  | ["'`“「] $
"""
_USER_NAME = r"[\w.@+-]{2,40}"
_PASSWORD_PLACE = rf"""(?x)
    # After a user's name: login admin / …, root:…
    (?: log[ -]?in | sign[ -]?in | cred | account | user | auth | ssh | 账[号户] | 帐号 | 用户 | 登[录陆] )
    [^\n/]{{0,30}}? [\s:：="'是] {_USER_NAME} (?: [ ]?/[ ]? | : ) [`]? $
  | (?<![\w/.-]) (?: admin | administrator | root | sa | \w{{1,30}}@[\w.]{{1,30}}\.[a-z]{{2,7}} ) (?: [ ]?/[ ]? | : ) $
  | (?: \b(?:admin|root) [ ]? (?:和|and) | (?:log|sign)\w{{0,3}}[ ]?in [^\n.]{{0,30}} [ ](?:with|using|and) ) {_OPENING}
    # An argument after a user's name: login("me", "…")
  | (?: login | connect | auth | credential | signin | wifi\.begin ) \w{{0,30}} \(
    [^()\n]{{0,80}} (?: ["'] | user\w{{0,4}} | ssid | email ) , [ ]? ["'] $
    # A call that takes a password first.
  | (?: securestring [ ] | (?: bcrypt\.\w{{1,12}} | hashpw | encoder\.encode | jwt\.\w{{1,8}} ) \( (?:[^()\n]{{1,40}},)? ) {_OPENING}
    # A command that takes it after a user's name.
  | (?: add_user | change_password | net[ ]user | wpa_passphrase | alias[ ]set[ ]\S{{1,30}}[ ]\S{{1,60}}
      | htpasswd[ ]-\w{{1,5}} ) [ ] \S{{1,40}} [ ] {_OPENING}
  | (?: >[ ] | ^ | \n ) auth [ ] (?: \w{{1,30}} [ ] )? {_OPENING}
  | \b (?: secret[ ]\d | psk | (?:secret|password)[ ](?:cipher|simple) ) [ ] {_OPENING}
  | (?<![a-z]) salt ["']? [ ]? [:=] {_OPENING}
    # An option, in a command that also names a user.
  | [ ] (?: -u | --user(?:name)? ) [^\n|;&]{{1,80}} [ ] -[pwa] {_OPENING}
    # A line of .pgpass
  | : \d{{4}} : [\w*-]{{1,40}} : [\w-]{{1,40}} : $
"""
_PASSWORD_AFTERWARDS = r"""(?x) ["'`”」]? [ ]?
    (?: (?: is | as | was | for ) [ ] (?: the | my | its | a | our | your ) [ ] (?: \w{1,20}[ ] ){0,2} password
      | [，,]? [ ]? [这那]? (?: 就?是 | 作为 | 当作? ) [^\n，。]{0,10} (?: 密码 | 口令 ) (?! [错不字的重] ) )
"""

_KEY_WORD = r"""
    (?: secret | token(?!iz) | (?<!mon|hot)key(?![bw]) | credential | password | 密[钥码鑰] | 秘钥 | 私钥 | 令牌 | 凭[证据] )
"""
_KEY_MENTION = rf"(?x) {_KEY_WORD} {_SAME_SENTENCE} {_OPENING}"
_CREDENTIAL_MENTION = r"(?:api[ _-]?key|(?:my|the|this|new|access|our) token|secret|密钥|私钥|令牌|的 ?(?:key|token))[^\n]{0,24}\s*.?$"
# Before a value, these make it a hash or an id, even if a key is mentioned too.
_OTHER_TOPIC = r"""(?x)
    (?: public | \bpub\b | fingerprint | cache | commit | hash | checksum | digest | \bsha | md5 | idempoten | gpg | pgp
      | (?:page|next|continuation)[ _]?token | recv-key | keyserver | contract | duplicate | primary | foreign
      | 公钥 | 指纹 | 缓存 | 哈希 | 提交 | 合约 | 主键 | 幂等 ) [^\n]{0,40} $
"""
_KEY_PLACE = rf"""(?x)
    # A short name that says too little to be a cue: SK=…, ?ak=…
    (?: (?<![a-z]) (?: [as]k | salt | app_?code | hmac | (?:totp|otp|mfa|2fa)[ _]seed | bduss | sessdata )
      | [?&]appid | sonar\.login | (?:php|j|net_)sess(?:ion)?id | sessionid(?==) )
    ["']? [ ]? [:：=是为 ] {_OPENING}
  | \b (?: vault | wandb | hf ) [ ] login [ ] {_OPENING}
  | (?: fernet | hmac\.new | aes\.new | createhmac | credentials? | jwt\.\w{{1,8}} | auth\w{{0,12}} ) \( (?:[^()\n]{{1,60}},)? {_OPENING}
  | (?: infura\.io/v3 | alchemy\.com/v2 ) / $
    # The second half of a cloud's access key.
  | \b (?: akia | ltai | akid ) \w{{12,40}} [\s,:/|"']{{1,4}} $
"""
_KEY_AFTERWARDS = r"""(?x) ["'`”」]? [ ]?
    (?: (?: is | as ) [ ] (?: the | my | our | your ) [ ] (?: \w{1,20}[ ] ){0,2} (?: token | secret | api[ ]key )
      | [，,]? [ ]? [这那]? (?: 就?是 | 作为 ) [^\n，。]{0,12} (?: 密钥 | 令牌 | token | secret | key ) )
"""


def suggests_password(before: str, after: str, has_sign: bool) -> bool:
    """Returns whether the text around a value says that it is a password.

    A value with a sign in it, such as `Kite#42`, is seldom anything else, and so needs a weaker hint.
    """
    if _matches(_PASSWORD_PLACE, before) or compiled(_PASSWORD_AFTERWARDS).match(after):
        return True
    if not _matches(_PASSWORD_MENTION, before) or _is_labelled_otherwise(before):
        return False
    return has_sign or _matches(_PRESENTER, before)


def suggests_key(before: str, after: str, could_be_id: bool) -> bool:
    """Returns whether the text around a random value says that it is a key or a token.

    A value that could be a commit's hash or a record's id needs a stronger hint.
    """
    if _matches(_KEY_PLACE, before) or compiled(_KEY_AFTERWARDS).match(after):
        return True
    if not _matches(_KEY_MENTION, before) or _matches(_OTHER_TOPIC, before) or _is_labelled_otherwise(before):
        return False
    return not could_be_id or (_matches(_PRESENTER, before) and _matches(_CREDENTIAL_MENTION, before))


def _is_labelled_otherwise(before: str) -> bool:
    if _matches(_OTHER_LABEL, before):
        return True
    return _matches(_ASSIGNMENT, before) and not _matches(_DEFAULT_VALUE, before)


def _matches(pattern: str, before: str) -> bool:
    return bool(compiled(pattern).search(before))
