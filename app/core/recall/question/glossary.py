"""The words of programming in English and in Chinese. People often ask in one language what they said in the other."""

from collections import defaultdict
from functools import cache

from app.core.recall.question.words import Word
from app.core.resources import resource
from app.core.text.terms import analyzer


def translations(word: Word) -> list[str]:
    """The words that stand for `word` in the other language. English ones are stemmed, like the index's terms."""
    if word.is_chinese:
        return _translations().get(word.text, [])
    if len(word.parts) == 1:
        return _translations().get(word.parts[0], [])
    return []


def has(chinese_word: str) -> bool:
    return chinese_word in _translations()


@cache
def _translations() -> dict[str, list[str]]:
    translations: dict[str, list[str]] = defaultdict(list)
    for line in resource("glossary.txt").read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        english, chinese = line.split("=")
        stems = analyzer().analyze(english)
        for stem in stems:
            translations[stem] += chinese.split()
        for chinese_word in chinese.split():
            translations[chinese_word] += stems
    return dict(translations)
