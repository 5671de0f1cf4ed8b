"""Which changed logs are recorded."""

import pytest


@pytest.mark.parametrize("pattern", ["secret-*", "~/work/secret-*", "work/secret-a/", "**/work/secret-a/**"])
def test_excluded_folders_are_never_recorded(machine, pattern):
    running = machine.talk("earlier", workspace="secret-a")
    machine.run("sync")
    machine.run("config", "exclude", "other")
    machine.run("config", "exclude", pattern)
    running.turn("hidden", "hidden")
    machine.talk("hidden", workspace="secret-a/deep")
    machine.talk("open", workspace="secrets")
    assert sorted(machine.texts()) == ["OK.", "OK.", "earlier", "open"]
