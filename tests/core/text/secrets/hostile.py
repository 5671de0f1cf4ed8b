"""Texts on which a careless pattern would take quadratic time, for the tests and the benchmark."""

BEGIN = "-----BEGIN PRIVATE" + " KEY-----"
# The cues without which some patterns are not run.
ENDING = " -----END private key :// -p password,\n"

# The start of a text, and what is repeated after it.
HOSTILE = [
    ("", "a1"),
    ("", "a1/"),
    ("", "password="),
    ("", 'secret:"\\'),
    ("", "密码是"),
    ("", "user Ab1!xyzw "),
    ("", "eyJaaaaaaaaaaaaaaaaaaaa-"),
    ("", "://a:"),
    ("", "cookie:a=b;"),
    ("", "mysql -u "),
    ("", "user,password\n"),
    ("", "A" * 50 + "\n"),
    ("", BEGIN + " " * 70),
    ("", "[REDACTED:a]pw=Ab1!x "),
    ("", "pw:"),
    ("", "pw:/"),
    ("", "key="),
    ("", 'password="'),
    ("", "pw is a1b2c3! "),
    ("", "pw abc1234x "),
    ("", "密码abcd123"),
    ("", "key Zq8xK2vB9mQ4wZ7j "),
    ("", "A_B=Zq8xK2vB9mQ4wZ7j "),
    ("", "key,pw,pass,token,secret\n"),
    ("", "kind: Secret\n"),
    ("", 'login("'),
    ("", "backup code\n"),
    ("", "sk-"),
    ("", "bearer "),
    ("", "authorization:"),
    ("", "curl -u "),
    ("", "echo -"),
    ("", "password for a a "),
    ("kind: Secret\ndata:", "\n a: b1"),
    ("password=", "a_"),
    ("password=", "a█"),
    ("password", " "),
    ("Bearer ", "a."),
    ("user,password\n", "a,b\n"),
    ("insert into a (b, pwd) values ", "('a',"),
    (BEGIN, "\\"),
    (BEGIN, "1\t"),
]


def hostile_text(start, repeated, length):
    return start + repeated * (length // len(repeated)) + ENDING
