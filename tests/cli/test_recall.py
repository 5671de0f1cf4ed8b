"""`search`, `read` and `timeline` on the command line."""

from datetime import date

from tests.support import DAY, time_of

# This day is a Thursday.
NEW_YEARS_NOON = time_of(date(2026, 1, 1), hour=12)


def timeline_counts(machine, *options):
    """Return each period's first day, and its numbers of sessions and messages."""
    periods = machine.ask("timeline", "--all", *options)["periods"]
    return [(period["start"], period["sessions"], period["messages"]) for period in periods]


def test_the_current_folder_picks_the_workspace(machine):
    machine.talk("zebra", id="here")
    machine.talk("zebra", workspace="other")
    machine.run("sync")
    assert machine.found("zebra", workspace="main/src/deep") == ["here"]


def test_outside_every_workspace_a_search_says_so_and_an_id_still_works(machine):
    pin_id = machine.ask("pin", "zebra", "-w", machine.workspace())["id"]
    assert "Nothing is recorded in" in machine.run("search", "zebra").out
    assert machine.ask("unpin", pin_id) == {"id": pin_id}


def test_reading_in_pages_gives_every_character_once(machine):
    log = machine.talk("短" * 700, "x" * 50)
    log.turn("🙂" * 1234, "end")
    machine.run("sync")
    pack_id = machine.exported()[0]["packageId"]
    text = ""
    cursor = "0"
    while cursor:
        page = machine.ask("read", pack_id, "--chars", 500, "--cursor", cursor)
        page_text = "".join(message["text"] for message in page["messages"])
        assert 0 < len(page_text) <= 500
        text += page_text
        cursor = page["next"]
    assert text == "".join(machine.texts())


def test_the_timeline_groups_by_day_week_or_month(machine):
    machine.talk("ComfyUI one", start=NEW_YEARS_NOON)
    machine.talk("ComfyUI two", start=NEW_YEARS_NOON + DAY)
    machine.talk("three", start=NEW_YEARS_NOON + 5 * DAY)
    machine.run("sync")
    assert timeline_counts(machine, "--granularity", "week") == [("2025-12-29", 2, 4), ("2026-01-05", 1, 2)]
    assert timeline_counts(machine, "--granularity", "month", "--from", "2026-01-02") == [("2026-01-01", 2, 4)]
    assert machine.ask("timeline", "--all")["periods"][0]["tags"] == ["ComfyUI"]
