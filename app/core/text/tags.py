"""A pack's title and sub-tags."""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from app.core.text.terms import CJK, CJK_RUN
from app.core.text.vocabulary import (
    EVERYDAY_CHINESE,
    EVERYDAY_WORDS,
    FUNCTION_CHARACTERS,
    FUNCTION_WORDS,
    ORDINARY_CHINESE,
)

MOST_TAGS = 8
TITLE_CHARS = 60
SAMPLE_CHARS = 700
"""Candidates come from this much of the prompts and as much of the replies, so a long pack costs no more."""
CHINESE_SAMPLE_CHARS = 300
COUNTED_CHARS = 6000
_HASHTAG = re.compile(rf"(?<![A-Za-z0-9_&/#=:'\"(])[#＃]([A-Za-z{CJK}][\w-]{{1,23}})")
_NOT_A_HASHTAG = re.compile(r"[0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8}|include|define|ifn?def|if|endif|pragma")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_NOISE = re.compile(r"\[REDACTED:[\w-]*\]|https?://\S+|```\w*|█+\w*", re.ASCII)
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_.-][A-Za-z0-9]+)*(?:\+\+|#)?")
_HASH = re.compile(r"\d[a-f]+\d|\d{5}")
_DULL = FUNCTION_WORDS | EVERYDAY_WORDS
_TELLING_KINDS = {"n": 1.0, "nz": 1.2, "nr": 1.0, "ns": 1.0, "nt": 1.0, "nrt": 1.0, "vn": 1.0, "l": 0.7, "j": 0.7}
_TELLING_KINDS |= {"v": 0.7, "x": 0.8, "b": 0.5}


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def hashtags(text: str) -> list[str]:
    """The writer's own #tags."""
    if "#" not in text and "＃" not in text:
        return []
    return [tag for tag in _HASHTAG.findall(_CODE.sub(" ", text)) if not _NOT_A_HASHTAG.fullmatch(tag)]


def choose_tags(title: str, prompts: Sequence[str], replies: Sequence[str]) -> list[str]:
    """The person's #tags, then the words that are stressed, repeated or shaped like names."""
    own = list(dict.fromkeys(tag for prompt in prompts for tag in hashtags(prompt)))
    asked = _sample(prompts)
    answered = _sample(replies)
    scores: dict[str, float] = defaultdict(float)
    spelling: dict[str, str] = {}
    for text, weight in ((title, 3.0), (asked, 2.0), (answered, 1.0)):
        for word, telling in _candidates(_NOISE.sub(" ", text)).items():
            scores[word.lower()] += weight * telling
            spelling.setdefault(word.lower(), word)
    whole = "\n".join(text[:1000] for pair in zip_longest(prompts[:12], replies[:12], fillvalue="") for text in pair)
    whole = whole[:COUNTED_CHARS].lower()
    ranked = {word: score * min(whole.count(word), 9) ** 0.5 for word, score in _best_first(scores)[:16]}
    tags = own[: MOST_TAGS * 2]
    for word, score in _best_first(ranked):
        if len(tags) >= MOST_TAGS or (score < 2 and len(tags) >= 3):
            break
        if not any(word.removesuffix("s") == tag.lower().removesuffix("s") for tag in tags):
            tags.append(spelling[word])
    return tags


def _best_first(scores: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(scores.items(), key=lambda entry: -entry[1])


def _sample(texts: Sequence[str]) -> str:
    """The openings of texts from all over the pack."""
    chosen = texts[:: len(texts) // 4 + 1]
    return "\n".join(_opening(text, SAMPLE_CHARS // len(chosen)) for text in chosen)


def _opening(text: str, size: int) -> str:
    return text if len(text) <= size else text[:size].rstrip(string.ascii_letters + string.digits + "_.-")


def _candidates(text: str) -> dict[str, float]:
    found = {}
    words = set(_WORD.findall(text))
    for word in words:
        if telling := _telling(word):
            found[word.lower() if word.istitle() and word.lower() in words else word] = telling
    if not text.isascii() and (chinese := " ".join(CJK_RUN.findall(text))[:CHINESE_SAMPLE_CHARS]):
        import rjieba  # loads its dictionary, which only Chinese text needs

        for word, kind in rjieba.tag(chinese, False):  # only words in the dictionary: guessed ones are mostly junk
            if len(word) > 1 and kind in _TELLING_KINDS and word not in EVERYDAY_CHINESE:
                if FUNCTION_CHARACTERS.isdisjoint(word) or kind.startswith("n"):
                    found[word] = _TELLING_KINDS[kind] * (0.5 if word in ORDINARY_CHINESE else 1)
    return dict(sorted(found.items()))


@lru_cache(maxsize=20_000)
def _telling(word: str) -> float:
    lower = word.lower()
    if not 2 < len(word) <= 32 or _is_dull(lower):
        return 0
    if word.isalpha() and (word == lower or word.istitle()):
        return 0.5 if lower.endswith(("ly", "ed", "ing")) else 0.9
    return 0 if _HASH.search(lower) or re.fullmatch(r"\w\.\w", lower) else 1.5


def _is_dull(word: str) -> bool:
    stems = (word, word.removesuffix("s"), word.removesuffix("d"), word.removesuffix("ed"), word.removesuffix("ing"))
    return not _DULL.isdisjoint(stems) or (word.endswith("ing") and word[:-3] + "e" in _DULL)
