"""Says how near the guesses of a search come to its question."""

from collections.abc import Callable

from app.core.i18n import _, pgettext
from app.core.results import Guess, SearchResult
from app.core.text.tags import one_line
from app.models.wording import join_with_dots

# A question with more words than this is explained without naming them.
MAX_NAMED_WORDS = 4
# A longer word, such as a path or a quotation, is cut short.
MAX_WORD_CHARS = 24
# Of the words that a guess has or lacks, only this many are named. A pasted text may have hundreds.
MAX_LISTED_WORDS = 12


def explain_guesses(result: SearchResult) -> str:
    """Return the line that says why the guesses are not matches."""
    words = [_("“{word}”").format(word=one_line(word, MAX_WORD_CHARS)) for word in result.words]
    if not words or not all(guess.lacks for guess in result.nearest):
        return _("None is a sure match. These come nearest.")
    if len(words) == 1:
        return _("None has {word}. These come nearest.").format(word=words[0])
    if len(words) > MAX_NAMED_WORDS:
        return _("None has all of your words together. These come nearest.")
    template = _("None has {words} and {last_word} together. These come nearest.")
    return template.format(words=pgettext("list", ", ").join(words[:-1]), last_word=words[-1])


def has_and_lacks(guess: Guess, fits: Callable[[str], bool] = lambda _text: True) -> str:
    """Return a text such as "has: a, b · lacks: c". Until it `fits`, words are counted instead of named: "a +1".

    Each side names at least one word, so the text may still be too long.
    """
    has_count = min(len(guess.has), MAX_LISTED_WORDS)
    lacks_count = min(len(guess.lacks), MAX_LISTED_WORDS)
    while True:
        has = _word_list(_("has: {words}"), guess.has, has_count)
        lacks = _word_list(_("lacks: {words}"), guess.lacks, lacks_count)
        text = join_with_dots(has, lacks)
        if fits(text) or max(has_count, lacks_count) <= 1:
            return text
        if has_count >= lacks_count:
            has_count -= 1
        else:
            lacks_count -= 1


def _word_list(template: str, words: list[str], named_count: int) -> str:
    if not words:
        return ""
    named = pgettext("list", ", ").join(one_line(word, MAX_WORD_CHARS) for word in words[:named_count])
    other_count = len(words) - named_count
    return template.format(words=f"{named} +{other_count}" if other_count else named)
