"""Storing a host's titles, without secrets and only if they say something."""

import pytest


@pytest.mark.parametrize(
    ("prompt", "host_title", "stored_start"),
    [
        ("use SECRET now", "use ghp_a1B2c3D4a1B2", "use [REDACTED:"),
        ("SECRET is it", "ghp_a1B2c3D4a1B2", "[REDACTED:"),
        ("SECRET is it", "A token for CI", "A token for CI"),
    ],
)
def test_a_title_cut_inside_a_secret_keeps_none_of_it(machine, prompt, host_title, stored_start):
    secret = "ghp_" + "a1B2c3D4" * 4 + "e5F6"
    log = machine.talk(prompt.replace("SECRET", secret))
    machine.run("sync")
    log.event("session/title", title=host_title)
    assert machine.exported()[0]["title"].startswith(stored_start)
    assert machine.files_holding("a1B2c3D4") == []


@pytest.mark.parametrize(("host_title", "stored"), [("New chat", "Mend the hive"), ("Bees", "Bees")])
def test_a_useless_title_gives_way_to_the_first_prompt_that_says_something(machine, host_title, stored):
    log = machine.talk("hi", "Hello.")
    log.turn("## Task\nMend the hive", "Mended.")
    machine.run("sync")
    log.event("session/title", title=host_title)
    assert {row["title"] for row in machine.exported()} == {stored}
