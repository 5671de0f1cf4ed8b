"""Finds secrets by the fixed syntax around them, such as a URL's password or a command's option."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from app.core.text.secrets import values, words
from app.core.text.secrets.appearance import Appearance, appearance_of
from app.core.text.secrets.finder import Finder, Secret, compiled


class Place(NamedTuple):
    """A syntax in which a secret is written, such as `://user:SECRET@host`."""

    # The label in the redaction mark, such as "password".
    kind: str
    # A verbose pattern that is matched against lower-cased text. The group `value` is the secret.
    pattern: str
    # What the value must at least look like. The default takes any word.
    weakest: Appearance = Appearance.PHRASE


def finders_for(places_by_cue: dict[str, list[Place]]) -> dict[str, Finder]:
    """Returns a finder for each cue, the string that a lower-cased text must contain for its places to be searched."""
    return {cue: partial(_find_in_places, places) for cue, places in places_by_cue.items()}


def _find_in_places(places: list[Place], text: str, lowered: str) -> Iterator[Secret]:
    for place in places:
        for match in compiled(f"(?x){place.pattern}").finditer(lowered):
            start, end = match.span("value")
            value = text[start : min(end, start + values.MAX_EXAMINED_CHARS)]
            if _is_secret(value, place, next_character=text[end : end + 1]):
                yield Secret(start, end, place.kind)


def _is_secret(value: str, place: Place, next_character: str) -> bool:
    """Returns whether the value found in a place is a secret, rather than a placeholder, prose or code."""
    if not value.isascii() or values.is_harmless(value):
        return False
    appearance = appearance_of(value)
    if appearance is Appearance.RANDOM:
        return True
    if appearance is Appearance.WORDS and value.isupper() and words.has_code_word(value):
        # A name such as DB_PASSWORD stands in for the value.
        return False
    if place.kind == "token" and values.is_code(value + next_character):
        return False
    return appearance >= place.weakest
