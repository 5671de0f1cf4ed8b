"""Reads the invented, model-labelled texts in the `.txt` files beside it, for the tests and the benchmark.

A line is one text, and a line that starts with `## ` is a heading. «» encloses a secret, ⏎ is a line end and ⇥ a tab.
‹hex32›, ‹password› and the like are drawn at random, so that no secret scanner takes the files for a leak.
"""

import random
import re
import string
import uuid
from pathlib import Path
from typing import NamedTuple

# Each set has two files, NAME_secrets.txt and NAME_harmless.txt.
SETS = ("invented", "check")
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALPHANUMERIC,
    "base": ALPHANUMERIC + "+/",
    "url": ALPHANUMERIC + "_-",
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "digits": string.digits,
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "small": string.ascii_lowercase + string.digits,
    "CAPS": string.ascii_uppercase + "234567",
    "signs": ALPHANUMERIC + "!@#$%^&*-_+",
}
WORDS = ["walnut", "harbor", "zhuque", "pebble", "xiaoyu", "comet", "juniper", "otter", "chengdu", "mango", "liwei"]
PLAIN_PASSWORDS = ["swordfish", "marmalade", "woaibeijing", "dragonfruit", "iloveyou", "zhangsanfeng", "bluemonkey"]
# This many characters of a secret in a row count as a leak.
LEAK_CHARS = 5


class Example(NamedTuple):
    text: str
    secrets: list[str]


def examples(file_name, draws):
    """Returns every text of a file `draws` times, with other random values each time."""
    rng = random.Random(1)
    templates = read_templates(Path(__file__).with_name(file_name))
    return [draw_example(template, rng) for template in templates * draws]


def read_templates(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("## ")]


def draw_example(template, rng: random.Random):
    marked = re.sub(r"‹([A-Za-z]+)(\d*)›", lambda slot: draw(slot[1], slot[2], rng), template)
    marked = marked.replace("⏎", "\n").replace("⇥", "\t")
    return Example(text=re.sub("[«»]", "", marked), secrets=re.findall("«([^»]*)»", marked))


def draw(kind, length, rng):
    if kind == "password":
        return draw_password(rng)
    if kind == "word":
        return rng.choice(PLAIN_PASSWORDS)
    if kind == "uuid":
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))
    if kind == "private":
        return "PRIVATE KEY"
    return "".join(rng.choices(ALPHABETS[kind], k=int(length)))


def draw_password(rng):
    """Returns a password of the kind that people make up, or that a password manager does."""
    word = rng.choice(WORDS)
    other_word = rng.choice(WORDS)
    year = rng.randint(1980, 2030)
    number = rng.randint(100, 99999)
    sign = rng.choice("!@#$%*_")
    passwords = [
        f"{word}{year}",
        f"{word}{number}{draw('letters', 2, rng)}",
        f"{word.title()}{sign}{year}",
        f"{word.title()}{sign}{number}{draw('lower', 2, rng)}",
        f"{word.title()}{year}!",
        f"{word.title()}{other_word.title()}{number % 100}{rng.choice('!#$')}",
        f"{draw('alnum', 6, rng)}7{draw('alnum', 7, rng)}",
        f"{draw('alnum', 4, rng)}{sign}4{draw('letters', 5, rng)}",
    ]
    return rng.choice(passwords)


def leaks(example, redacted):
    """Returns whether part of a secret is left, other than by chance, as "sword" is in "password"."""
    surroundings = example.text
    for secret in example.secrets:
        surroundings = surroundings.replace(secret, "\n")
    left = re.sub(r"\[REDACTED:[a-z-]+\]", "\n", redacted)
    for secret in example.secrets:
        size = min(len(secret), LEAK_CHARS)
        pieces = [secret[start : start + size] for start in range(len(secret) - size + 1)]
        if any(piece in left and piece not in surroundings for piece in pieces):
            return True
    return False
