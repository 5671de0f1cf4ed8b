"""Filters, sorting, totals and paging."""

import pytest

from tests.agent.client import DirectClient
from tests.support import ClaudeLog


@pytest.fixture
def recorded(machine):
    workspace = machine.workspace()
    log = machine.session(id="work", days_ago=3)
    log.user("Make the build green")
    log.command("gradle assemble", "FAILURE: gradle could not find the marmot plugin", exit_code=1)
    log.edit(workspace / "app/build.gradle", "a", "b\nc")
    log.edit(workspace / "app/Missing.kt", "a", "b", error="No such file")
    log.command("git commit -am 'Add the plugin'", "[main 9fe12ab] Add the plugin\n 1 file changed")
    log.turn("And the logo?", "It is blue now.", pressure=0.9)
    log = machine.session(id="old", days_ago=9)
    log.user("Tidy up")
    log.edit(workspace / "legacy/app/build.gradle", "a", "b")
    machine.talk("Is gradle slow?", "Not very.", id="asked", days_ago=2)
    ClaudeLog(machine, workspace, id="told").turn("What builds it?", "Gradle does, by app/build.gradle.")
    machine.run("pin", "gradle needs JDK 21", "-w", workspace)
    machine.run("sync")
    return machine


def listed(machine, *arguments):
    return [hit["sessionId"] for hit in machine.ask("search", "-w", machine.workspace(), *arguments)["hits"]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--host", "claude-code"], {"told"}),
        (["--role", "user"], {"asked"}),
        (["--role", "assistant"], {"told"}),
        (["--in", "talk"], {"asked", "told"}),
        (["--in", "commands"], {"work"}),
        (["--in", "errors"], {"work"}),
        (["--in", "edits"], {"work", "old"}),
        (["--file", "legacy"], {"old"}),
        (["--in", "talk", "--host", "dsh"], {"asked"}),
        (["--in", "commands", "--role", "user"], set()),
    ],
)
@pytest.mark.parametrize("query", ["gradle", '"gradle"'])
def test_filters_are_strict(recorded, query, arguments, expected):
    assert set(listed(recorded, query, *arguments)) == expected


def test_guesses_keep_to_the_filters(recorded):
    answer = recorded.search("Maven Bazel gradle", "--host", "claude-code")
    assert [guess["sessionId"] for guess in answer["nearest"]] == ["told"]


def test_a_filter_needs_no_query(recorded):
    assert listed(recorded, "--host", "dsh") == ["asked", "work", "old"]
    assert listed(recorded, "--in", "errors") == ["work"]
    assert listed(recorded, "--host", "codex") == []
    assert "filter" in recorded.run("search", code=2).err


def test_a_file_is_named_by_its_path_or_else_by_its_ending(recorded):
    absolute = str(recorded.workspace() / "app/build.gradle")
    for path in ("app/build.gradle", "app\\build.gradle", "./app/build.gradle", absolute, "app/"):
        assert listed(recorded, "--file", path) == ["work"], path
    assert listed(recorded, "--file", "Build.gradle") == ["work", "old"]
    assert listed(recorded, "--file", recorded.workspace()) == ["work", "old"]
    for path in ("uild.gradle", "app/Missing.kt", "/elsewhere/app/build.gradle"):
        assert listed(recorded, "--file", path) == [], path


def test_a_file_shows_why_it_was_edited_and_confines_words_to_its_sessions(recorded):
    (hit,) = recorded.ask("search", "--all", "--file", "app/build.gradle")["hits"]
    assert hit["snippet"] == "Make the build green → ✎ app/build.gradle +2 −1"
    assert listed(recorded, "logo", "--file", "app/build.gradle") == ["work"]
    assert listed(recorded, "logo", "--file", "legacy") == []


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("what failed 3 days ago?", "✗ FAILURE"),
        ("大前天遇到的错误", "✗ FAILURE"),
        ("what did I commit 3 days ago", "● 9fe12ab"),
        ("大前天改了哪些文件", "✎ app/build.gradle"),
        ("哪些对话改过 app/build.gradle", "✎ app/build.gradle"),
    ],
)
def test_a_question_about_the_work_shows_the_work(recorded, query, shown):
    assert shown in recorded.search(query)["hits"][0]["snippet"]


def test_a_commit_is_found_by_its_id_of_any_length(recorded):
    recorded.talk("Is 9fe12ab deployed?", id="mention")
    for query in ("9fe12ab", "9FE12AB", "which chat made 9fe12ab" + "0c" * 16 + "d?"):
        assert recorded.found(query)[0] == "work", query
    assert "● 9fe12ab Add the plugin" in recorded.search("9fe12ab")["hits"][0]["snippet"]
    assert recorded.found("9fe12ac") == []


def test_wrong_filters_name_the_right_ones(recorded):
    assert "claude-code, codex" in recorded.run("search", "x", "--host", "claude", code=1).err
    assert "'talk', 'commands', 'errors', 'edits'" in recorded.run("search", "x", "--in", "code", code=2).err
    with DirectClient(recorded.workspace(), recorded.clock) as client:
        assert "commands|edits|errors|talk" in client.call("memory_search", query="x", **{"in": "code"})["error"]
        assert "claude-code" in client.call("memory_search", host="claude")["error"]


def test_an_agent_has_the_filters_within_its_own_brains(recorded):
    other = recorded.session(workspace="other")
    other.user("Hello")
    other.edit(recorded.workspace("other") / "app/build.gradle", "a", "b")
    with DirectClient(recorded.workspace(), recorded.clock) as client:
        answer = client.call("memory_search", file="app/build.gradle")
        assert [hit["sessionId"] for hit in answer["hits"]] == ["work"]
        answer = client.call("memory_search", query="gradle", role="User", sort="time", **{"in": "talk"})
        assert [hit["sessionId"] for hit in answer["hits"]] == ["asked"]


class TestManyHits:
    @pytest.fixture
    def many(self, machine):
        for number in range(70):
            machine.talk(
                "the walrus " * (number % 5 + 1) + "sleeps " * (number % 7), id=f"s{number}", days_ago=number + 1
            )
        machine.talk("something else")
        machine.run("sync")
        return machine

    @pytest.mark.parametrize("query", ["walrus", '"the walrus"'])
    def test_the_total_is_true_and_pages_give_each_hit_once_in_one_order(self, many, query):
        whole = many.found(query, "--limit", 100)
        assert len(set(whole)) == 70
        assert many.found(query, "--limit", 4) == whole[:4]
        paged = []
        answer = {"next": "0"}
        while "next" in answer:
            answer = many.search(query, "--limit", 16, "--cursor", answer["next"])
            assert answer["total"] == 70
            paged += [hit["sessionId"] for hit in answer["hits"]]
        assert paged == whole

    def test_a_session_that_is_stored_between_two_pages_shifts_nothing(self, many):
        first = many.search("walrus", "--sort", "time", "--limit", 3)
        many.talk("the walrus is new", days_ago=0.1)
        assert many.found("walrus", "--sort", "time", "--limit", 3, "--cursor", first["next"]) == ["s3", "s4", "s5"]

    def test_by_time_the_newest_come_first_however_they_rank(self, many):
        assert many.found("walrus", "--sort", "time", "--limit", 100) == [f"s{number}" for number in range(70)]
