"""Measures redaction: secrets caught, harmless texts left whole, throughput, and time on hostile input.

    python bench/redaction.py [--megabytes 10] [MESSAGES.jsonl.gz ...]

The texts below are invented and model-labelled; the secrets in them are drawn at random. Each file that is given has
a `{"sessions": [{"messages": [{"text"}]}]}` per line, and is measured for speed and for how much is changed.
"""

import argparse
import gzip
import json
import random
import string
import time
import uuid
from itertools import cycle, islice

from app.core.text.secrets.redact import redact

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"
RANDOM = random.Random(1)
DRAWS = 20


def draw(count, alphabet=ALNUM):
    return "".join(RANDOM.choices(alphabet, k=count))


def password():
    word = RANDOM.choice(["Maple", "tiger", "Qingdao", "zhuque", "Orbit"])
    number = draw(4, string.digits)
    return RANDOM.choice([word + number, f"{word}@{number}", f"{word}_{number}!", f"{number}#{word}", draw(11) + "7"])


SECRETS = {
    "password": password,
    "opaque": lambda: draw(32),
    "hex": lambda: draw(32, HEX),
    "uuid": lambda: str(uuid.UUID(draw(32, HEX))),
    "base64": lambda: draw(43, ALNUM + "+/") + "=",
    "digits": lambda: draw(6, string.digits),
    "word": lambda: RANDOM.choice(["swordfish", "marmalade", "woaibeijing", "dragonfruit"]),
    "line": lambda: draw(64, ALNUM + "+/"),
    "provider": lambda: RANDOM.choice(
        [
            "sk-" + draw(32, HEX),
            "sk-" + draw(48, string.ascii_lowercase),
            "sk-proj-" + draw(90, ALNUM + "_-"),
            "sk-ant-api03-" + draw(93, ALNUM + "_-") + "AA",
            "ghp_" + draw(36),
            "AKIA" + draw(16, UPPER),
            "LTAI" + draw(20),
            "AKID" + draw(32),
            "AIza" + draw(35, ALNUM + "_-"),
            "hf_" + draw(34, string.ascii_letters),
            f"{draw(32, HEX)}.{draw(16)}",
            f"xoxb-{draw(12, string.digits)}-{draw(24)}",
            f"eyJ{draw(33)}.eyJ{draw(60)}.{draw(43, ALNUM + '_-')}",
        ]
    ),
}
ARMOUR = "-----BEGIN OPENSSH PRIVATE" + " KEY-----"

# § stands for a secret of the row's kind.
WITH_SECRET = {
    "provider": [
        *("换成§再试一次", "I pasted § by mistake, should I rotate it?", "client = OpenAI(api_key='§')", "（§）"),
        *('{"log":"retrying with\\n§\\n"}', "| prod | § |", "https://api.example.com/v1?k=§&page=2", "`§`", "key1,§"),
    ],
    "password": [
        *(
            "数据库密码是§，别外传",
            "root密码：§",
            "账号admin密码§登录不上",
            "我把密码改成了§",
            "WiFi 密码 §",
            "口令为“§”",
        ),
        *("the admin password is §", "Login with user bob and password §", "pw: §", "Password for staging: §"),
        *("POSTGRES_PASSWORD=§", "      - MYSQL_ROOT_PASSWORD=§\n", "spring.datasource.password=§", "  password: §\n"),
        *("$env:DB_PASS = '§'", '{"user":"a","passwd":"§"}', '"{\\"password\\": \\"§\\"}"', "<password>§</password>"),
        *("mysql -h db -uroot -p§ shop", "redis://:§@cache:6379/0", "sshpass -p '§' ssh pi@box", "curl -u ops:§ host"),
        *("Server=db;User Id=sa;Password=§;Encrypt=true", "connect(host='db', password='§')", "tool --password § -v"),
        *("CREATE USER app WITH PASSWORD '§';", "define('DB_PASSWORD', '§');", "**Password:** `§`", "requirepass §"),
        *("- name: DB_PASSWORD\n  value: §", "ENV ADMIN_PASSWORD §", 'os.getenv("DB_PASSWORD", "§")', "密码：\n§"),
        *("账号密码是 admin / §", 'config.setPassword("§");', "machine git.example.com login ci password §"),
    ],
    "word": ["PGPASSWORD=§ psql", "db:\n  password: §\n", "my password is §.", "密码是§", "amqp://guest:§@mq/"],
    "digits": ["解压密码：§", "密码是§。", '"password": "§"', "password=§"],
    "opaque": [
        *("Authorization: Bearer §", "-H 'X-Api-Key: §'", "export SERVICE_TOKEN=§", "client_secret: §", "令牌：§"),
        *("Cookie: theme=dark; sessionid=§", "Set-Cookie: sid=§; Path=/; HttpOnly", "here is my api key: §"),
        *("//registry.example.com/:_authToken=§", "accessKeySecret: '§'", "我的token是§", "/cb?access_token=§&state=1"),
        *('const apiKey: string = "§";', "SecretKey：§", "PRIVATE-TOKEN: §", "use this token §", "SK：§"),
    ],
    "hex": ["高德的key是§", "AppSecret(小程序密钥) §", "AMAP_KEY=§", 'app.secret_key = b"§"', "密钥§不能用了"],
    "uuid": ["ARK_API_KEY=§", '"Authorization": "Bearer §"', "火山的 API Key 是 §"],
    "base64": ["aws_secret_access_key = §", "Authorization: Basic §", "AccountKey=§;Suffix=x", "PrivateKey = §"],
    "line": [f"{ARMOUR}\n§\n§\n", f'{{"pem": "{ARMOUR}\\n§\\n§', f"> {ARMOUR}\r\n> §\r\n> §"],
}

HARMLESS = [
    *('password = request.form["password"]', "def login(user: str, password: str) -> Token:", "max_tokens=4096"),
    *("api_key=os.environ['OPENAI_API_KEY']", "Authorization: Bearer ${TOKEN}", "token = tokens[i + 1]", "key: value"),
    *("password: ${{ secrets.DB_PASSWORD }}", "const { password } = req.body;", "API_KEY=<your key>", "PWD=/srv/app"),
    *("OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx", "SECRET_KEY = 'your-secret-key-here'", "password=password"),
    *("password = db.Column(db.String(128))", "if password == confirm2:", "self.token = token", "secret: true"),
    *("password_hash = bcrypt.hashpw(pw, salt)", 'input("Password: ")', '<input type="password" name="password">'),
    *('{"password": "Password must have 8 characters"}', '"password": "请输入密码"', "password: z.string().min(8),"),
    *("The password is stored as a salted hash.", "My password was rejected.", "A token is about 4 characters."),
    *("Reset your password to continue", "The key is consistency.", "Bearer tokens expire after 3600 seconds"),
    *(
        "密码是用bcrypt加密的",
        "密码长度至少8位",
        "忘记密码怎么办？",
        "密码为空时返回401",
        "密钥是RSA-2048的",
        "令牌：见上文",
    ),
    *("密码用Argon2id哈希", "这次用了12000个token", "token是JWT格式", "密码学里的SHA256", "修改密码API返回500"),
    *("commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "id: 3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a9c21", "tests pass: 128"),
    *("cache key: 9fceb02d0ae598e95dc970b74767f19372d61af8", "git@example.com:team/repo.git", "sk-learn-pipeline-demo"),
    *("https://example.com:8443/users/@me", "postgres://user:password@localhost/db", "docker run -p 8080:80 nginx"),
    *("mysql -u root -p shop", "mkdir -p build/out", "proxy_pass http://127.0.0.1:8188;", "<li key={item.id}>"),
    *('eos_token="<|im_end|>"', "sorted(rows, key=lambda r: r[0])", "ssh_key: ~/.ssh/id_ed25519", "author: user2024x"),
    *(
        f"The file begins with {ARMOUR} and is PEM.",
        "credentials: 'same-origin'",
        "token_type: bearer",
        "passport=E1234",
    ),
    *("password_file=/run/secrets/db", "secretName: tls-cert-2024", "--password-stdin", "Cookie: lang=zh-CN"),
    *(
        "token: Optional[str] = None",
        "let token = lexer.next_token()?;",
        "task-runner-configuration-v2",
        "pass  # later",
    ),
    *("integrity sha512-Zk3Xq9LmP2vB7nR4tY8wC1dF6gH0jK5sA==", "primary_key=True", "login(user=u, password=pw)"),
]

HOSTILE = [
    *(
        "a",
        "a1",
        "password=",
        "password: ",
        "token ",
        "key",
        "密码是",
        "密码a",
        'password="',
        'secret:"\\',
        "sk-",
        "eyJ",
    ),
    *("eyJaaaaaaaaaaaaaaaaaaaa-", "://a:", "://a:b@", "@:", "cookie: a=", "cookie:a=b;", "bearer ", "authorization:"),
    *(
        "mysql -",
        "curl -u ",
        "echo -",
        ARMOUR,
        ARMOUR + " " * 70,
        "A" * 50 + "\n",
        "password=Ab1!x ",
        "pass" + " " * 50,
    ),
    *("use a1b2c3 password ", "token:", "-b a=", "mysql -u -p ", "password for a a ", "[REDACTED:a]pw=Ab1!x "),
]


def report_rates():
    caught = total = 0
    for kind, texts in WITH_SECRET.items():
        for text in texts:
            secrets = [SECRETS[kind]() for _ in range(DRAWS)]
            missed = [secret for secret in secrets if leaks(secret, text)]
            caught = caught + DRAWS - len(missed)
            total = total + DRAWS
            if missed:
                print(f"  missed {len(missed)} of {DRAWS}: {text.replace('§', missed[0])!r}")
    changed = [text for text in HARMLESS if redact(text) != text]
    for text in changed:
        print(f"  changed: {text!r}")
    print(f"Secrets caught: {caught} of {total} ({caught / total:.1%}), in {total // DRAWS} settings")
    whole = len(HARMLESS) - len(changed)
    print(f"Harmless texts left whole: {whole} of {len(HARMLESS)} ({whole / len(HARMLESS):.1%})")


def leaks(secret, setting):
    """Whether any five characters of the secret are left, other than by chance, as "sword" is in "password"."""
    redacted = redact(setting.replace("§", secret))
    pieces = (secret[start : start + 5] for start in range(len(secret) - 4))
    return any(piece in redacted and piece not in setting + "[REDACTED:password]" for piece in pieces)


def seconds(texts):
    start = time.process_time()
    for text in texts:
        redact(text)
    return time.process_time() - start


def report_throughput(name, texts):
    joined = "\n".join(texts)
    size = round(500 * len(joined) / len(joined.encode()))
    messages = [joined[start : start + size] for start in range(0, len(joined) - size, size)]
    print(f"{name}: {seconds(list(islice(cycle(messages), 100_000))):.2f} s for 100,000 messages, 50 MB")


def report_worst_cases(megabytes):
    print(f"Hostile input, seconds for {megabytes / 10:g} MB and {megabytes:g} MB:")
    for unit in HOSTILE:
        count = int(megabytes * 1e6 / len(unit.encode()))
        # The ending holds the cues that some patterns wait for.
        small, large = (seconds([unit * times + " -----END private key @"]) for times in (count // 10, count))
        print(f"  {small:6.2f} {large:6.2f}  {unit[:40]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("messages", nargs="*")
    parser.add_argument("--megabytes", type=float, default=10, help="size of each hostile text; 0 skips them")
    arguments = parser.parse_args()
    report_rates()
    report_throughput("The harmless texts, dense with cues", HARMLESS)
    for path in arguments.messages:
        with gzip.open(path) as lines:
            sessions = [session for line in lines for session in json.loads(line)["sessions"]]
        texts = [message["text"] for session in sessions for message in session["messages"]]
        report_throughput(path, texts)
        print(f"  changed {sum(redact(text) != text for text in texts)} of {len(texts)} messages")
    if arguments.megabytes:
        report_worst_cases(arguments.megabytes)


if __name__ == "__main__":
    main()
