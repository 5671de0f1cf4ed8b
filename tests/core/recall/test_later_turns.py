"""A snippet shows the later turn that changes what the hit says."""

import pytest

from app.core.results import LATER_SEPARATOR

FILLER = "This sentence only takes up room. " * 12


def snippet_after(machine, turns, query="staging server port"):
    log = machine.talk("Which port does the staging server use?", "The staging server is on port 8188.")
    for turn in turns:
        log.turn(*turn)
    machine.run("sync")
    return machine.search(query)["hits"][0]["snippet"]


@pytest.mark.parametrize(
    "turns",
    [
        [("Actually, make it 9000", "Done.")],
        [("算了，改成 9000", "好。")],
        [("Fix the logo", "Fixed."), ("8188 is taken, use 9000", "Done."), ("Thanks", "Welcome.")],
        [("Fix the logo", "Fixed."), ("port 9000 please", "Done.")],
        [("It does not start", f"{FILLER}Something holds 8188, so I took 9000. {FILLER}")],
        [("Actually, 7000", "Done."), (f"{FILLER}Switch the port to 9000. {FILLER}", "Done.")],
        [("Fix the logo", "Fixed.", 0.9), ("Move the port to 9000", "Done.")],
    ],
)
def test_the_later_word_is_shown_with_the_first(machine, turns):
    first, later = snippet_after(machine, turns).split(LATER_SEPARATOR)
    assert "8188" in first
    assert "9000" in later


def test_a_change_to_something_else_is_not_shown(machine):
    turns = [("Fix the logo", "Fixed."), ("Actually, make it 32 pixels", "Done.")]
    assert LATER_SEPARATOR not in snippet_after(machine, turns)
