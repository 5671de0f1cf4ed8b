from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from app.core import limits
from tests.core.store.places import remove_cache


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.text(min_size=1).filter(str.strip))
@example(text="\ufeff  记住：D:\\Saves\r\n\tpassword=hunter2hunter2 \x00\x1b[31m\n\n")
def test_any_text_is_pinned_to_the_byte(machine, text):
    id = machine.ask("pin", "-", "-w", machine.workspace(), stdin=text.encode())["id"]
    assert machine.ask("read", id)["messages"][0]["text"] == text


def test_pins_are_listed_tagged_and_removed_for_good(machine):
    where = ("-w", machine.workspace())
    first = machine.ask("pin", "存档目录不要改名", "--tag", "#存档", *where)["id"]
    second = machine.ask("pin", "Never deploy on a Friday", *where)["id"]
    assert machine.ask("pin", "存档目录不要改名", "--tag", "path", *where)["id"] == first
    assert [(pin["id"], pin["tags"]) for pin in machine.ask("pins", *where)["pins"]] == [
        (second, []),
        (first, ["存档", "path"]),
    ]
    assert [pin["id"] for pin in machine.ask("pins", "FRIDAY", *where)["pins"]] == [second]
    assert "no pin" in machine.run("unpin", second, "-w", machine.workspace("other"), code=1).err
    machine.run("unpin", second, *where)
    remove_cache()
    assert (machine.texts(), machine.found("Friday")) == (["存档目录不要改名"], [])


def test_a_pin_ranks_above_packs_that_match_as_well(machine):
    for _ in range(40):
        machine.talk("the staging port, the staging port?", "staging port 8190")
    machine.run("sync")
    pin = machine.ask(
        "pin", "Whatever else changes around here, keep the port of staging at 8190.", "-w", machine.workspace()
    )
    assert machine.found("staging port")[0] == pin["id"]


def test_bad_pins_are_refused(machine):
    for data, cause in (
        (b" \n", "needs some text"),
        (b"\xff\xfe", "UTF-8"),
        ("长".encode() * limits.PIN_CHARS * 2, "at most"),
    ):
        assert cause in machine.run("pin", "-", "-w", machine.workspace(), stdin=data, code=1).err
    assert machine.texts() == []


def test_a_hit_shows_a_short_pin_word_for_word(machine):
    text = "启动：\n```sh\npython  main.py\n```"
    machine.run("pin", text, "-w", machine.workspace())
    assert machine.search("main.py")["hits"][0]["snippet"] == text
