"""A session has one title, wherever it is shown."""

from tests.support import DAY


def in_packs(machine, *turns):
    """Log a session with a pack for each turn, and return its writer."""
    log = machine.session(days_ago=9, id="long")
    for prompt, reply in turns:
        log.turn(prompt, reply)
        log.time += DAY
    machine.run("sync")
    return log


def titles(machine):
    """Every title that lists, readings and exports show."""
    (card,) = machine.ask("sessions", "--all")["sessions"]
    readings = [machine.ask("read", id) for id in ("long", *card["packs"])]
    return {entry["title"] for entry in (card, *readings, *machine.exported())}


def test_later_packs_have_the_title_of_the_first(machine):
    in_packs(machine, ("Mend the hive", "Mended."), ("continue", "Committed."), ("Paint the fence", "Painted."))
    assert titles(machine) == {"Mend the hive"}
    assert [hit["title"] for hit in machine.search("fence")["hits"]] == ["Mend the hive"]
    machine.remove_cache()
    assert titles(machine) == {"Mend the hive"}


def test_a_later_prompt_is_a_better_title_than_a_reply(machine):
    log = in_packs(machine, ("continue", "The smoker is lit."))
    assert titles(machine) == {"The smoker is lit."}
    log.turn("Mend the hive", "Committed.")
    assert titles(machine) == {"Mend the hive"}
    log.event("session/title", title="Beekeeping")
    assert titles(machine) == {"Beekeeping"}


def test_a_session_that_says_nothing_is_called_by_its_commit_or_its_host(machine):
    log = in_packs(machine, ("continue", "Committed."))
    assert titles(machine) == {"DSH long"}
    log.user("commit and push")
    log.command("git commit -am 'Mend the hive'", "[main 3b9d2f1] Mend the hive\n 1 file changed")
    log.assistant("Done.")
    assert titles(machine) == {"Mend the hive"}


def test_a_forgotten_pack_takes_its_title_along(machine):
    in_packs(machine, ("Mend the hive", "OK."), ("Paint the fence", "OK."))
    machine.run("forget", "--pack", machine.exported()[0]["packageId"], "--yes")
    assert titles(machine) == {"Paint the fence"}
    assert machine.files_holding("Mend the hive") == []


def test_an_imported_session_still_takes_its_title_from_its_words(machine):
    in_packs(machine, ("Mend the hive", "OK."), ("Paint the fence", "OK."))
    file = machine.home / "rows.jsonl"
    machine.run("export", "--all", "--out", file)
    machine.run("import", file, "-w", machine.workspace("copy"))
    assert not any(row.get("titledByHost") for row in machine.exported())
