"""Measures redaction: secrets caught, harmless texts left whole, throughput, and time on hostile input.

    python bench/redaction.py [--megabytes 10] [MESSAGES.jsonl.gz ...]

The texts are in `redaction_texts.py`, and the secrets in them are drawn at random. Each file that is given has
a `{"sessions": [{"messages": [{"text"}]}]}` per line, and is measured for speed and for how much is changed.
"""

import argparse
import gzip
import json
import random
import string
import time
import uuid
from collections.abc import Callable
from itertools import cycle, islice

from redaction_texts import HARMLESS, HOSTILE, TEMPLATES

from app.core.text.secrets.redact import redact

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
BASE32 = string.ascii_uppercase + "234567"
BASE64 = ALPHANUMERIC + "+/"
BASE64_URL = ALPHANUMERIC + "_-"
RANDOM = random.Random(1)
SECRETS_PER_TEMPLATE = 20
# A secret has leaked if this many of its characters in a row are left.
LEAK_CHARS = 5
MESSAGE_BYTES = 500
MESSAGE_COUNT = 100_000
# The ending of every hostile text. It holds the cues without which some patterns are not run.
HOSTILE_ENDING = " -----END private key @"


def random_text(length: int, alphabet: str = ALPHANUMERIC) -> str:
    return "".join(RANDOM.choices(alphabet, k=length))


def random_password() -> str:
    """Returns a password of the kind that people make up."""
    word = RANDOM.choice(["Maple", "tiger", "Qingdao", "zhuque", "Orbit"])
    number = random_text(4, string.digits)
    passwords = [word + number, f"{word}@{number}", f"{word}_{number}!", f"{number}#{word}", random_text(11) + "7"]
    return RANDOM.choice(passwords)


def random_provider_key() -> str:
    """Returns a key in the format of one of the well-known providers."""
    keys = [
        "sk-" + random_text(32, HEX),
        "sk-" + random_text(48, string.ascii_lowercase),
        "sk-proj-" + random_text(90, BASE64_URL),
        "sk-ant-api03-" + random_text(93, BASE64_URL) + "AA",
        "ghp_" + random_text(36),
        "AKIA" + random_text(16, BASE32),
        "LTAI" + random_text(20),
        "AKID" + random_text(32),
        "AIza" + random_text(35, BASE64_URL),
        "hf_" + random_text(34, string.ascii_letters),
        f"{random_text(32, HEX)}.{random_text(16)}",
        f"xoxb-{random_text(12, string.digits)}-{random_text(24)}",
        f"eyJ{random_text(33)}.eyJ{random_text(60)}.{random_text(43, BASE64_URL)}",
    ]
    return RANDOM.choice(keys)


# The function that draws a secret, for each kind in `TEMPLATES`.
SECRET_GENERATORS: dict[str, Callable[[], str]] = {
    "password": random_password,
    "opaque": lambda: random_text(32),
    "hex": lambda: random_text(32, HEX),
    "uuid": lambda: str(uuid.UUID(random_text(32, HEX))),
    "base64": lambda: random_text(43, BASE64) + "=",
    "digits": lambda: random_text(6, string.digits),
    "word": lambda: RANDOM.choice(["swordfish", "marmalade", "woaibeijing", "dragonfruit"]),
    "line": lambda: random_text(64, BASE64),
    "provider": random_provider_key,
}


def report_secrets_caught() -> None:
    caught = 0
    template_count = 0
    for kind, templates in TEMPLATES.items():
        for template in templates:
            secrets = [SECRET_GENERATORS[kind]() for _ in range(SECRETS_PER_TEMPLATE)]
            missed = [secret for secret in secrets if leaks(secret, template)]
            caught += len(secrets) - len(missed)
            template_count += 1
            if missed:
                example = template.replace("§", missed[0])
                print(f"  missed {len(missed)} of {len(secrets)}: {example!r}")
    total = template_count * SECRETS_PER_TEMPLATE
    print(f"Secrets caught: {caught} of {total} ({caught / total:.1%}), in {template_count} settings")


def leaks(secret: str, template: str) -> bool:
    """Returns whether part of a secret survives redaction, other than by chance, as "sword" does in "password"."""
    redacted = redact(template.replace("§", secret))
    expected_text = template + "[REDACTED:password]"
    pieces = [secret[start : start + LEAK_CHARS] for start in range(len(secret) - LEAK_CHARS + 1)]
    return any(piece in redacted and piece not in expected_text for piece in pieces)


def report_harmless_texts() -> None:
    changed = [text for text in HARMLESS if redact(text) != text]
    for text in changed:
        print(f"  changed: {text!r}")
    unchanged = len(HARMLESS) - len(changed)
    print(f"Harmless texts left whole: {unchanged} of {len(HARMLESS)} ({unchanged / len(HARMLESS):.1%})")


def cpu_seconds_to_redact(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        redact(text)
    return time.process_time() - start


def report_throughput(name: str, texts: list[str]) -> None:
    """Cuts the texts into messages of equal size, and times a fixed number of those."""
    joined = "\n".join(texts)
    message_chars = round(MESSAGE_BYTES * len(joined) / len(joined.encode()))
    starts = range(0, len(joined) - message_chars, message_chars)
    messages = [joined[start : start + message_chars] for start in starts]
    seconds = cpu_seconds_to_redact(list(islice(cycle(messages), MESSAGE_COUNT)))
    megabytes = MESSAGE_COUNT * MESSAGE_BYTES / 1e6
    print(f"{name}: {seconds:.2f} s for {MESSAGE_COUNT:,} messages, {megabytes:g} MB")


def report_file(path: str) -> None:
    texts = []
    with gzip.open(path) as lines:
        for line in lines:
            for session in json.loads(line)["sessions"]:
                texts += [message["text"] for message in session["messages"]]
    report_throughput(path, texts)
    changed = sum(redact(text) != text for text in texts)
    print(f"  changed {changed} of {len(texts)} messages")


def report_hostile_input(megabytes: float) -> None:
    """Times each hostile text at two sizes, which shows whether the time grows linearly."""
    print(f"Hostile input, seconds for {megabytes / 10:g} MB and {megabytes:g} MB:")
    for fragment in HOSTILE:
        repeats = int(megabytes * 1e6 / len(fragment.encode()))
        small_seconds = cpu_seconds_to_redact([fragment * (repeats // 10) + HOSTILE_ENDING])
        large_seconds = cpu_seconds_to_redact([fragment * repeats + HOSTILE_ENDING])
        print(f"  {small_seconds:6.2f} {large_seconds:6.2f}  {fragment[:40]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("messages", nargs="*")
    parser.add_argument("--megabytes", type=float, default=10, help="size of each hostile text; 0 skips them")
    arguments = parser.parse_args()
    report_secrets_caught()
    report_harmless_texts()
    report_throughput("The harmless texts, dense with cues", HARMLESS)
    for path in arguments.messages:
        report_file(path)
    if arguments.megabytes:
        report_hostile_input(arguments.megabytes)


if __name__ == "__main__":
    main()
