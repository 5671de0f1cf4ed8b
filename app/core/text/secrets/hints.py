"""Reads the text around a value that looks like a secret, for a hint that it is one.

The text that is passed here is short and in lower case. The patterns that read the text before
a value end with `$`.
"""

from app.core.text.secrets.finder import compiled

# The hints below contain one of these. Most values have none near them.
_ANY_HINT = r"""(?x)
    pass | pw | secret | token | key | cred | auth | log[ -]?(?:in|on) | sign | user | admin | root | account | conn
  | salt | seed | hmac | crypt | fernet | jwt | sess | ssh | wifi | secure | alias | alchemy | infura | [ ]-[a-z]\b
  | ak\b | sk\b | app_?id | code= | akia | ltai | akid | client | cookie | community | ftp | smtp | imap | ldap
  | sql | pdo | postgres | _pat | _pk | chararray | @\w+\. | :\d{4}:
  | \.\d+\.\d+\.\d | 密 | 账 | 帐 | 令 | 钥 | 鑰 | 凭 | 登 | 用户
"""

# Quotes and brackets between a hint and the value.
_OPENING = r"""[ \t]{0,8} (?: \[\]byte\( )? [b@]? [\\"'`*“「(\[]{0,3} $"""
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
# Assignments whose name says nothing against a hint further back.
_NEUTRAL_ASSIGNMENT = rf"""(?x)
    (?: password | secret | token | api_?key ) s ["']? [ ]? [:=] (?=[ ]?\[) {_OPENING}
  | \b (?: default | value | body | text | string | plain ) ["']? [ ]{{0,8}} [=:] {_OPENING}
  | (?: password | secret | token | api_?key ) s ["']? [ ]? [:=] [ {{]{{0,3}} (?: \n [ \t] [^\n]{{1,60}} ){{0,3}}
    ["']? [\w.-]{{0,30}} ["']? : {_OPENING}  # an entry of a mapping such as `passwords:`
"""
# Directly before a value, these present it.
_PRESENTER = rf"""(?x)
    (?: \b (?: is | was | it's | its | be | to | now | use | using | try | tried | with | set | or | and | it | typed? )
      | [:：=\n是为成个用试填入从和者，—>] | [ ]- | [ ]--value | \|\| | \?\? ) {_OPENING}
  | ["'`“「] $
"""
# Any empty lines, code fence or list dash before the value.
_NEXT_LINE = r"(?: \s{1,12} (?: ```\w{0,10} \s{1,4} | -[ ] )? )?"

# Hints of a password.
_PASSWORD_WORD = (
    r"(?: pass(?:word|wd|phrase|code) | \bpwd?\b | [_<]pass\b | \bcred(?:ential)?s\b | [密账]密?[码碼] | 口令 )"
)
_PASSWORD_MENTION = rf"""(?x)
    {_PASSWORD_WORD} [^\n]{{0,60}}? {_NEXT_LINE} {_OPENING}
    # The answer to a prompt, on the next line of a script.
  | {_PASSWORD_WORD} [^\n]{{0,20}} \n [^\n]{{0,20}} \. (?: send\w{{0,5}} | type | fill ) \( ["'] $
    # An entry of a mapping.
  | passwords: (?: \n [ \t] [^\n]{{1,60}} ){{1,3}} $
"""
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
_AFTER_USER_NAME = rf"""(?x)
    (?: log[ -]?in | sign[ -]?in | cred | account | user | auth | ssh | [ ]-[au](?=[ ])
      | 账[号户] | 帐号 | 用户 | 登[录陆] )
    [^\n/]{{0,30}}? [\s:：="'是] (?!page|form) {_USER_NAME} (?: [ ]?/[ ]? | : ) `? $             # login: bob / …
  | (?<![\w/.-]) (?<!chown[ ]) (?!root/(?:lib|bin|app|src)) {_WELL_KNOWN_USER}
    (?: [ ]?/[ ]? | : | \r?\n ) $                                                   # root:…
  | (?: 账密 | 账号密码 ) [ :：]{{0,2}} {_USER_NAME} [ ] $
  | \b (?:admin|root) [ ]? (?:和|and) {_OPENING} | [^ -~] [ ]? (?:admin|root) [ ] $
  | (?:log|sign) \w{{0,3}} [ ]? in [^\n.]{{0,30}} [ ] (?:with|using|and) {_OPENING}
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

# Hints of a key or a token.
_KEY_WORD = r"""
    (?: secret | token(?!iz) | (?<!mon|hot)key(?![bw]) | credential | password
      | 密[钥码鑰] | 秘钥 | 私钥 | 令牌 | 凭[证据] )
"""
_KEY_MENTION = rf"(?x) {_KEY_WORD} (?: (?![.?!][ ]) [^\n。] ){{0,60}}? {_NEXT_LINE} {_OPENING}"
# Unlike the bare words "key" and "token", these mean a credential.
_CREDENTIAL_MENTION = r"""(?x)
    (?: api[ _-]?key | (?:my|the|this|new|access|our)[ ]token | secret | password | 密[钥码] | 私钥 | 令牌
      | 的[ ]?(?:key|token) )
    [^\n]{0,32} \s{0,12} .? $
"""
# Before a value, these make it a hash or an id, even if a key is mentioned too.
_OTHER_TOPIC = r"""(?x)
    (?: public | \bpub\b | fingerprint | cache | commit | hash | checksum | digest | \bsha | md5 | idempoten | gpg | pgp
      | (?:page|next|continuation)[ _]?token | recv-key | keyserver | contract | duplicate | primary | foreign
      | 公钥 | 指纹 | 缓存 | 哈希 | 提交 | 合约 | 主键 | 幂等 )
    [^\n]{0,40} $
"""
_KEY_PLACE = rf"""(?x)
    (?: (?: (?<![a-z]) (?: [as]k | salt | app_?code | hmac | signing | (?:totp|otp|mfa|2fa)[ _]seed | sessdata )
          | [?&]appid | _pat | (?:wallet|deployer)_pk | sonar\.login | (?:php|j|net_)sess(?:ion)?id )
        ["']? [ ]? [:：=是为 ]                                       # a name too short or too rare to be a cue
      | \b (?: vault | wandb | hf | cargo ) [ ] login [ ]
      | (?: fernet | hmac\.new | aes\.new | createhmac | credentials? | jwt\.\w{{1,8}} | auth\w{{0,12}}
          | cookieparser | signwith )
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
_KEY_AFTERWARDS = r"""(?x) ["'`”」]? [ ]?
    (?: (?: is | as ) [ ] (?: the | my | our | your ) [ ] (?: \w{1,20}[ ] ){0,2} (?: token | secret | api[ ]key )
      | [，,]? [ ]? [这那]? (?: 就?是 | 作为 ) [^\n，。]{0,20} (?: 密钥 | 令牌 | token | secret | key ) )
"""


def has_any_hint(surroundings: str) -> bool:
    """Returns whether a text has to do with logins, keys or servers at all."""
    return _matches(_ANY_HINT, surroundings)


def suggests_password(before: str, after: str, is_distinctive: bool) -> bool:
    """Returns whether the text around a value, which `has_any_hint`, says that the value is a password.

    A distinctive value, such as `Kite#2042`, is seldom anything else, so it needs no more than that.
    """
    places = (_AFTER_USER_NAME, _PASSWORD_IN_CODE, _PASSWORD_IN_COMMAND)
    if any(_matches(place, before) for place in places) or compiled(_PASSWORD_AFTERWARDS).match(after):
        return True
    if _matches(_OTHER_LABEL, before):
        return False
    if is_distinctive or (_matches(_TYPED, before) and _matches(f"(?x){_PASSWORD_WORD}", after)):
        return True
    return _matches(_PASSWORD_MENTION, before) and _matches(_PRESENTER, before) and not _is_assigned(before)


def suggests_key(before: str, after: str, could_be_id: bool) -> bool:
    """Returns whether the text around a random value says that it is a key or a token.

    A value that could be a commit's hash or a record's id needs a stronger hint.
    """
    if _matches(_KEY_PLACE, before) or compiled(_KEY_AFTERWARDS).match(after):
        return True
    if not could_be_id and _matches(_LIKELY_KEY_PLACE, before):
        return True
    if not _matches(_KEY_MENTION, before) or _is_assigned(before):
        return False
    if _matches(_OTHER_TOPIC, before) or _matches(_OTHER_LABEL, before):
        return False
    return not could_be_id or (_matches(_PRESENTER, before) and _matches(_CREDENTIAL_MENTION, before))


def _is_assigned(before: str) -> bool:
    return _matches(_ASSIGNMENT, before) and not _matches(_NEUTRAL_ASSIGNMENT, before)


def _matches(pattern: str, text: str) -> bool:
    return bool(compiled(pattern).search(text))
