"""Redaction replaces exactly the secret, and leaves harmless text unchanged."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.core.text.secrets.redact import redact, secret_ranges

# Keys are put together here, so that no secret scanner takes this file for a leak.
BODY = "q7Lm2Xv9Rt4Bn8Kc1Zp6Wd3Hs5Jf0GyA" * 3
HEX = "4f9a0c7e2b8d1635" * 4
UUID = "0b6f1c52-93de-4a07-8c41-7e25d9a3f6b8"
BEGIN = "-----BEGIN RSA PRIVATE" + " KEY-----"
END = "-----END RSA PRIVATE" + " KEY-----"
PEM = f"{BEGIN}\n{BODY[:64]}\n{BODY[5:69]}\nAb3=\n{END}"

# Keys that are known by their shape alone, by kind.
KEYS = {
    "api-key": [
        "sk-" + BODY[:40],
        "sk-proj-" + BODY[:40],
        "sk-ant-api03-" + BODY[:40],
        "sk_live_" + BODY[:40],
        "AIza" + BODY[:40],
        "gsk_" + BODY[:40],
        "xai-" + BODY[:40],
        "LTAI" + BODY[:32],
        "AKID" + BODY[:32],
        "AKLT" + BODY[:32],
        f"bce-v3/ALTAK-{BODY[:21]}/" + BODY[:32],
        f"SG.{BODY[:22]}." + BODY[:32],
        "AKIA" + BODY[:16].upper(),
        "sk-" + HEX[:32],
        f"{HEX[:32]}.{BODY[:16]}",
        "sk-" + "abcdefghijklm" * 2,
    ],
    "token": [
        "ghp_" + BODY[:36],
        "github_pat_" + BODY[:36],
        "glpat-" + BODY[:36],
        "xoxb-" + BODY[:36],
        "hf_" + BODY[:36],
        "npm_" + BODY[:36],
        "ya29." + BODY[:36],
        "hvs." + BODY[:36],
        "123456789:AA" + BODY[:33],
        "SEC" + HEX,
        "ms-" + UUID,
    ],
    "jwt": [f"eyJ{BODY[:17]}.eyJ{BODY[:30]}.{BODY[:43]}"],
    "private-key": [PEM, PEM.replace("\n", "\\n"), PEM.replace("\n", "\r\n    "), PEM.replace("\n", " ")],
}

# «» marks exactly what is replaced.
SECRETS = [
    # Chinese prose.
    "密码是«abc123!»然后重启",
    "密码：«p@ss.w0rd»。",
    "密碼為「«open sesame»」",
    "口令«Zx81mq»别忘了",
    "密码是«888888»",
    "密码已经改成«Kite#42»了",
    "密码是«sunflower»，记一下",
    "账号密码：root / «Kite#42»",
    "密码：\n```\n«Kite#42»\n```",
    "| 密码 | «Kite2042» |",
    f"密钥＝«{HEX[:32]}»",
    f"地图key是«{HEX[:32]}»吗",
    f"AK：x SK：«{BODY[:30]}»",
    # English prose.
    "the password is «hunter2», I think",
    "My password is «sunflower».",
    "set the password to «Kite#42» now",
    "Password for the NAS: «Kite#42»",
    "password «hunter22» fails",
    # Characters that could upset the offsets or the encoding.
    "İİ password: «hunter2»",
    "\ud800 pwd=«hunter2»",
    # Environment variables and configuration files.
    "DB_PASSWORD=«sunflower»\nDB_USER=app",
    "export DB_PASS='«a b c 1»'",
    "DB_PASSWORD=«jo.doe1»",
    "PASS_2=«Kite#42»",
    "db:\n  password: «sunflower» # old",
    "- name: API_TOKEN\n  value: «abc123def»",
    "<Password>«Kite»</Password>",
    '{"password":"«a\\"b1»","n":1}',
    '{\\"api_key\\": \\"«abc123def»\\"}',
    "A=1\\nDB_PASSWORD=«hunter2»\\nB=2",
    # Code and connection strings.
    "'password' => '«hunter2»',",
    'password: str = "«hunter2»"',
    'user.setPassword("«hunter2»")',
    'pwd = "«hunter2»',
    "f(password='«hunter2»', n=1)",
    "Uid=sa;Pwd=«Kite#42»;Port=1",
    "/login?password=«kite»&next=/",
    f"API_KEY=«{UUID}»",
    # Credentials in URLs.
    "postgres://app:«p@ss:1»@db/x",
    "app:«hunter2»@tcp(db:3306)/x",
    f"https://«{HEX[:40]}»@example.com/a.git",
    # Commands.
    "mysql -u root -p«hunter2» db",
    "docker login -u me -p «hunter2»",
    "redis-cli -h db -a «kite» ping",
    "curl -s \\\n -u me:«hunter2» x",
    "x --password «sunflower» -v",
    "echo '«kite»' | sudo -S ls",
    "--token=«abc123def»",
    "ALTER USER a IDENTIFIED BY '«kite»';",
    # Headers, tokens and signed URLs.
    "Authorization: Basic «dXNlcjpwdw==»",
    f'-H "authorization: bearer «{HEX}»"',
    f"Bearer «{BODY}»。",
    "Cookie: lang=en; sid=«a81f»; a=b",
    f"token=«{BODY * 9}»",
    f"https://open.feishu.cn/open-apis/bot/v2/hook/«{UUID}»",
    f"/blob?sv=1&sig=«{BODY[:40]}%3D»&x=1",
    # Private keys that are cut off or encrypted.
    f"«{BEGIN}\n{BODY[:64]}\n{BODY[:20]}»\n\nWhy is it refused?",
    f"…\n«{BODY[:64]}\nAb3=\n{END}»\nok",
    f"«{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n{BODY[:64]}\n{END}»",
    # Less usual positions.
    "use «Kite#42» as the password",
    "«Kite#42»是我的密码",
    'auth=("me", "«kite»")',
    "password: |\n  «Kite#42»",
    "<密码>«Kite#42»</密码>",
    "my password is «woaibeijing».",
    "I changed the password yesterday, it's now «maple2041»",
    'smtp.login("me", "«maple2041»")',
    "DB_PASSWORD=${DB_PASSWORD:-«Kite#42»}",
    'server.login("me", "«wkqzhtnvbrpxmdls»")',
    "isql -v warehouse etl «Kite_2042xq»",
    "WIFI:T:WPA;S:Guest;P:«lobby5591x»;;",
    'Environment="BACKUP_PASSWORD=«moss tower 81 kite»"',
    "Uid=sa;Pwd=«{Ki@te;42}»;",
    f"a_key=1|b_key=2|c_key=3|d_key=4|api_key=«{BODY[:32]}»",
    # Generated values under names that say little.
    f"TURN_SHARED=«{BODY[:32]}»",
    f"kind: Secret\ndata:\n  smtp: «{BODY[:28]}»\n  region: eu-west",
    f'variable "api_token" {{\n  type = string\n  default = "«{BODY[:30]}»"\n}}',
    f'TOKENS = ("«{BODY[:30]}»", "«{BODY[2:32]}»")',
    "define('NONCE_SALT', '«x9$Lq!v2 Rk#8Zm<t>4&Wb*e7(Hn)c1»');",
    # Columns of tables.
    "| user | password |\n|---|---|\n| ann | «Kite#42» |\n| bob | «sunflower» |",
    "login,pwd,role\nann,«Kite#42»,admin",
    "INSERT INTO users (name, password) VALUES ('ann', '«Kite#42»'), ('bob', '«maple2041»');",
    # Secrets that are cut off by the end of the text.
    f"run it with «ghp_{BODY[:9]}»",
    f"run it with «sk-proj-{BODY[:9]}»…",
    "postgres://app:«Kite#4»",
    "<password>«Kite#42»",
    # Values that resemble placeholders, code or harmless cookies.
    "密码是«Password1»",
    "password: «yourock99»",
    "f(password=«p@ss(w0rd)»)",
    "curl -b 'session=«a81f07»' x",
]

HARMLESS = [
    # Names, code and placeholders.
    "token是gpt-4o-mini算的",
    "the token is cl100k_base",
    "password: userInput",
    "'password': 'required|min:8'",
    'password = request.form["password"]',
    "token: str",
    "max_tokens=4096",
    "API_KEY=${API_KEY}",
    "PASSWORD=$DB_PASS",
    "password=new_password",
    "password: string;",
    "password: required",
    "secret = pair[:32]",
    "pw = user1.password",
    "api_key: YOUR_API_KEY",
    "password: ********",
    "token={token}",
    "password='%s'",
    "sk-" + "x" * 30,
    "key=sk-...",
    "private_key: ed25519.Ed25519PrivateKey",
    'print("Password: ", value, "ok")',
    'label = {"password": "密码"}',
    "secret: Uint8Array",
    "--- PASS: TestParse2 (0.00s)",
    "--- PASS: TestMigrate0042 (0.12s)",
    "token: ERC721Enumerable",
    '"password": "Obligatoire"',
    'SETUP_PASSWORD = "onboarding/step2"',
    # Names that hold no secret.
    f"SPREADSHEET_ID={BODY[:44]}",
    f"arn:aws:kms:us-east-2:111122223333:key/{BODY[:16].lower()}",
    f"gpg --edit-key {HEX[:16].upper()}",
    "pass force_zip64 to it",
    "bypass=abc12345",
    f"next_page_token={BODY[:20]}",
    f"public_key={BODY[:32]}",
    # Prose about secrets.
    "The password is incorrect.",
    "the password is compromised.",
    "password is too short",
    "Bearer authentication",
    "密码是什么",
    "密码是8位的",
    "密码用bcrypt",
    "密码是MD5加密的",
    "密码是 6-20 位",
    "密码在.env里",
    "密码用Redis存",
    # Hashes and identifiers.
    HEX[:40],
    UUID,
    f"key: {HEX[:40]}",
    f"key={UUID}",
    f"sha256:{HEX}",
    "sk-spinner-double-bounce",
    "risk=" + BODY[:24],
    # Places where a secret could be, but is not.
    "http://localhost:3000/@vite/client",
    "redis://:${PASS}@cache",
    "ssh -p 2222 me@box",
    "mysql -p -h db",
    "mysqldump -u root -p shop_2026",
    "ssh -i id.pem node0412",
    "Changing password for user dev2024.",
    "docker run --name mongodb -p 27017:27017 mongo",
    f'if line == "{BEGIN}":',
    f"{BEGIN}\n...\n{END}",
    "secret: /run/secrets/db",
    "| password | varchar(255) |",
    "",
]


def kinds_and_keys():
    return [(kind, key) for kind, keys in KEYS.items() for key in keys]


@pytest.mark.parametrize("template", ["{}", "用{}这个", "key: {}, then", '{{"text": "a\\n{}"}}', "API_KEY='{}'"])
@pytest.mark.parametrize(("kind", "key"), kinds_and_keys())
def test_a_key_is_known_by_its_shape(kind, key, template):
    assert redact(template.format(key)) == template.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize("marked", SECRETS, ids=ascii)
def test_only_the_value_is_replaced(marked):
    text = re.sub("[«»]", "", marked)
    expected = re.sub("«[^»]*»", "█", marked)
    redacted = redact(text)
    assert re.sub(r"\[REDACTED:[a-z-]+\]", "█", redacted) == expected
    assert redact(redacted) == redacted


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_stays_whole(text):
    assert redact(text) == text


def test_json_within_json_stays_valid():
    inner = {"password": "hunter2", "pem": PEM, "port": 5432}
    encoded_twice = json.dumps(json.dumps(inner))
    redacted = json.loads(json.loads(redact(encoded_twice)))
    assert redacted == {"password": "[REDACTED:password]", "pem": "[REDACTED:private-key]", "port": 5432}


def test_ranges_count_characters_and_are_in_order():
    text = f"密码是Kite#42，İ token ghp_{BODY[:36]} and pwd=hunter2"
    assert [text[start:end] for start, end in secret_ranges(text)] == ["Kite#42", f"ghp_{BODY[:36]}", "hunter2"]


@pytest.mark.parametrize("text", ["password=███████", 'password: "███ ██"', "密码是████。", "postgres://app:████@db"])
def test_forgotten_text_is_left_alone(text):
    assert redact(text) == text


def test_a_partly_forgotten_secret_is_redacted_around_the_gap():
    redacted = redact(f"{BEGIN}\n{BODY[:64]}\n████\n{BODY[:64]}\n{END}")
    assert redacted == "[REDACTED:private-key]\n████\n[REDACTED:private-key]"


def test_a_mark_is_no_hint():
    text = "[REDACTED:password] is maple2041"
    assert redact(text) == text


def fragments():
    """Returns the words and secrets of all the examples, and the signs that tie a value to a name."""
    found = set("\n\"'=:@█")
    for text in SECRETS + HARMLESS:
        found.update(piece for piece in re.split("[«»]|( )", text) if piece)
    return sorted(found)


FRAGMENT = st.sampled_from(fragments()) | st.text(max_size=3)


@settings(max_examples=500, deadline=None, derandomize=True, database=None)
@given(st.lists(FRAGMENT, max_size=10).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@settings(max_examples=500, deadline=None, derandomize=True, database=None)
@given(st.lists(FRAGMENT, max_size=10).map("".join))
def test_exactly_the_ranges_are_replaced(text):
    kept = []
    position = 0
    for start, end in secret_ranges(text):
        assert position <= start < end
        assert "█" not in text[start:end]
        kept.append(text[position:start])
        position = end
    kept.append(text[position:])
    assert re.split(r"\[REDACTED:[a-z-]+\]", redact(text)) == kept
