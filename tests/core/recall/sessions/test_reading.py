"""Reading whole sessions, a pack's neighbours, and the work between messages."""

import json

import pytest

from app.agent.mcp.answer_limits import ANSWER_BYTES
from tests.agent.client import DirectClient
from tests.support import DAY, ClaudeLog

HOUR = DAY // 24


def in_packs(machine, *prompts, id="long", workspace="main", pause=3 * HOUR):
    """Log a session with a pack for each prompt, and return its writer."""
    log = machine.session(workspace, days_ago=5, id=id)
    for prompt in prompts:
        log.turn(prompt, f"Re: {prompt}")
        log.time += pause
    machine.run("sync")
    return log


def said(*prompts):
    return [text for prompt in prompts for text in (prompt, f"Re: {prompt}")]


def pages(machine, id, *options, cursor=None):
    while True:
        page = machine.ask("read", id, *options, *(["--cursor", cursor] if cursor else []))
        yield page
        cursor = page["next"]
        if not cursor:
            return


def texts(readings, field="messages"):
    return [entry["text"] for page in readings for entry in page.get(field, [])]


def import_rows(machine, rows, workspace):
    file = machine.home / "rows.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    machine.run("import", file, "-w", machine.workspace(workspace))


@pytest.mark.parametrize("chars", [7, 25, 10_000])
def test_a_session_is_read_across_its_packs(machine, chars):
    in_packs(machine, "apples", "pears", "plums")
    assert "".join(texts(pages(machine, "long", "--chars", chars))) == "".join(said("apples", "pears", "plums"))


def test_a_cursor_holds_while_the_session_grows_and_the_cache_is_rebuilt(machine):
    log = in_packs(machine, "apples", "pears")
    first = machine.ask("read", "long", "--chars", 22)
    log.turn("plums", "Re: plums")
    machine.remove_cache()
    rest = pages(machine, "long", cursor=first["next"])
    assert texts([first, *rest]) == said("apples", "pears", "plums")


def test_a_sessions_cursor_also_works_with_the_pack_that_the_page_names(machine):
    in_packs(machine, "apples", "pears")
    first = machine.ask("read", "long", "--chars", 6)
    assert texts([first, *pages(machine, first["packageId"], cursor=first["next"])]) == said("apples", "pears")


def test_packs_keep_their_order_when_the_clock_was_set_back(machine):
    in_packs(machine, "apples", "pears", "plums", pause=-3 * HOUR)
    machine.remove_cache()
    assert texts(pages(machine, "long")) == said("apples", "pears", "plums")
    assert machine.texts() == said("apples", "pears", "plums")


def test_a_pack_names_its_neighbours_and_skips_a_forgotten_one(machine):
    in_packs(machine, "apples", "pears", "plums")
    first, second, third = machine.ask("sessions", "--all")["sessions"][0]["packs"]

    def neighbours(pack):
        reading = machine.ask("read", pack)
        assert reading["next"] is None
        return reading.get("previousPack"), reading.get("nextPack")

    assert [neighbours(pack) for pack in (first, second, third)] == [(None, second), (first, third), (second, None)]
    assert f"The pack after: {second}" in machine.run("read", first).out
    machine.run("forget", "--pack", second, "--yes")
    assert [neighbours(pack) for pack in (first, third)] == [(None, third), (first, None)]


@pytest.mark.parametrize(
    ("cursor", "error"),
    [
        ("1", "belongs to one pack"),
        ("pk-00000000000000/0", "not in this session"),
        ("pk-00000000000000/", "not a cursor"),
        ("1+", "not a cursor"),
        ("1:2+3", "not a cursor"),
    ],
)
def test_a_wrong_cursor_is_explained(machine, cursor, error):
    in_packs(machine, "apples", "pears")
    assert error in machine.run("read", "long", "--cursor", cursor, code=1).err


def test_an_id_that_two_hosts_share_needs_the_host(machine):
    in_packs(machine, "apples", "pears", id="same")
    ClaudeLog(machine, machine.workspace(), id="same").turn("quinces")
    assert "claude-code/same, dsh/same" in machine.run("read", "same", code=1).err
    assert texts(pages(machine, "claude-code/same")) == ["quinces", "OK."]
    first = machine.ask("read", "dsh/same", "--chars", 6)
    assert texts([first, *pages(machine, "same", cursor=first["next"])]) == said("apples", "pears")


def test_a_session_that_two_brains_hold_is_read_once(machine):
    log = in_packs(machine, "apples", "pears")
    rows = machine.exported()
    # The copy has all four messages in one pack.
    import_rows(machine, [row | {"packageId": rows[0]["packageId"]} for row in rows], "copy")
    log.turn("plums", "Re: plums")
    assert texts(pages(machine, "long", "--chars", 12)) == said("apples", "pears", "plums")
    assert texts(pages(machine, "long", "-w", machine.workspace("copy"))) == said("apples", "pears")


def test_an_agent_reads_only_what_its_brains_hold_of_a_session(machine):
    in_packs(machine, "apples", "pears", workspace="private")
    in_packs(machine, "secrets", id="hidden", workspace="private")
    rows = [row for row in machine.exported() if row["sessionId"] == "long"]
    import_rows(machine, rows[:2], "main")
    with DirectClient(machine.workspace(), machine.clock) as client:
        assert texts(client.pages("memory_read", packageId="long")) == said("apples")
        assert "nextPack" not in client.call("memory_read", packageId=rows[0]["packageId"])
        assert "error" in client.call("memory_read", packageId="long", cursor=f"{rows[2]['packageId']}/0")
        for id in ("hidden", "dsh/hidden"):
            unknown = client.call("memory_read", packageId="unknown")["error"]
            assert client.call("memory_read", packageId=id)["error"] == unknown.replace("unknown", id)


def test_the_work_stands_between_the_messages(machine):
    log = machine.session(id="fix")
    log.user("The tests are red.")
    log.command("pytest -q", "E   KeyError: 'total'\n1 failed", exit_code=1)
    log.edit(machine.workspace() / "cart.py", "one", "two\nthree")
    log.command("git commit -am 'Add the total'", "[main 3b9d2f1] Add the total\n 1 file changed")
    log.assistant("The cart has a total.")
    machine.run("sync")
    plain = machine.ask("read", "fix")
    reading = machine.ask("read", "fix", "--work")
    work = reading.pop("work")
    assert reading == plain
    assert [action["kind"] for action in work] == ["command", "error", "edit", "command", "commit"]
    assert {action["after"] for action in work} == {1}
    assert (work[0]["outcome"], work[2]["added"], work[2]["removed"]) == ("failed", 2, 1)

    assert "add --work" in machine.run("read", "fix").out
    shown = machine.run("read", "fix", "--work").out
    parts = ["are red", "$ pytest -q · failed", "KeyError", "✎ cart.py +2 -1", "● 3b9d2f1 Add the total", "has a total"]
    positions = [shown.rindex(part) for part in parts]
    assert positions == sorted(positions)


def test_much_work_is_paged_within_the_size_of_an_answer(machine):
    log = machine.session(days_ago=5, id="busy")
    commands = [f"echo 第{number}步" for number in range(200)]
    for first in (0, 100):
        log.user("开始构建")
        for command in commands[first : first + 100]:
            log.command(command)
        log.assistant("构建好了")
        log.time += 3 * HOUR
    machine.run("sync")
    machine.run("rename", "busy", "🐝" * 200)
    readings = []
    cursor = ""
    with DirectClient(machine.workspace(), machine.clock) as client:
        while cursor is not None:
            answer = client.text("memory_read", packageId="busy", work=True, cursor=cursor)
            assert len(answer.encode()) <= ANSWER_BYTES
            readings.append(json.loads(answer))
            cursor = readings[-1]["next"]
    assert texts(readings, "work") == commands
    assert texts(readings) == ["开始构建", "构建好了"] * 2
