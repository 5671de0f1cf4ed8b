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


@pytest.mark.parametrize(
    ("prompt", "reply", "change", "query"),
    [
        ("What backs the session cache?", "Redis.", "Actually, drop Redis and take Memcached", "session cache"),
        ("消息队列用什么", "选 Kafka。", "算了，Kafka 太重，改用 NATS", "消息队列"),
        ("定时任务几点跑", "凌晨两点。", "定时任务挪到四点吧", "定时任务几点跑"),
        ("Which linter?", "flake8.", "Swap flake8 for ruff", "linter"),
    ],
)
def test_a_change_that_names_only_what_it_replaces_is_shown(machine, prompt, reply, change, query):
    log = machine.talk(prompt, reply)
    log.turn("Fix the logo", "Fixed.")
    log.turn(change, "Done.")
    machine.run("sync")
    assert change in machine.search(query)["hits"][0]["snippet"].split(LATER_SEPARATOR)[1]
