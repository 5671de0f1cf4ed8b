"""What a report counts, and what it leaves out."""

from datetime import date, timedelta

from app.core.clock import DayRange
from app.core.operations.access import EVERYWHERE
from app.core.operations.reports import report
from app.core.records import Tokens
from tests.support.work import MONDAY, TUESDAY, Work

UNKNOWN_COUNTS = {"input": None, "output": None, "cacheRead": None, "cacheWrite": None}


def reported(machine, *options):
    (workspace,) = machine.ask("report", "-w", machine.workspace(), *options)["workspaces"]
    return workspace


def session_ids(workspace):
    return [session["sessionId"] for session in workspace["sessions"]]


def outputs(workspace):
    return [(entry["model"], entry["output"]) for entry in workspace["tokens"]]


def test_a_report_has_the_documented_json(machine):
    work = Work().user().wait(4).edit("pay/webhook.py").commit("7c41e9a Lock the order first")
    work.wait(3).call("c1", Tokens(10, 50, 900, 90)).reply().store(machine)
    session = {
        "sessionId": "s",
        "host": "claude-code",
        "title": "Fix the webhook",
        "start": "2027-06-14T10:00:00+08:00",
        "end": "2027-06-14T10:07:00+08:00",
        "outcome": "The webhook is now idempotent.",
        "files": ["pay/webhook.py"],
        "commits": [{"id": "7c41e9a", "subject": "Lock the order first"}],
    }
    tokens = {"model": "opus", "input": 10, "output": 50, "cacheRead": 900, "cacheWrite": 90}
    workspace = {"path": str(machine.workspace()), "activeMinutes": 7, "tokens": [tokens], "sessions": [session]}
    assert machine.ask("report", "--all") == {"workspaces": [workspace]}
    machine.remove_cache()
    assert machine.ask("report", "--all") == {"workspaces": [workspace]}


def test_the_default_is_today_and_the_six_days_before(machine):
    first_day = machine.clock.today() - timedelta(days=6)
    Work("inside", first_day, hour=0).user().store(machine)
    Work("before", first_day - timedelta(days=1), hour=23, minute=59).user().store(machine)
    assert session_ids(reported(machine)) == ["inside"]
    assert session_ids(reported(machine, "--from", "2027-06-01")) == ["before", "inside"]


def test_active_time_adds_up_short_gaps_between_any_events_across_packs(machine):
    Work().user().wait(14).edit("a.py").wait(14).call("c", Tokens(1)).wait(15).reply().store(machine)
    Work(minute=53).user().wait(2).reply().store(machine)
    assert reported(machine)["activeMinutes"] == 14 + 14 + 10 + 2


def test_sessions_at_the_same_time_count_it_once(machine):
    Work("a").user().wait(10).reply().store(machine)
    Work("b", minute=5).user().wait(10).reply().store(machine)
    Work("c", minute=20).user().wait(1).reply().store(machine)
    assert reported(machine)["activeMinutes"] == 15 + 1


def test_a_session_over_midnight_counts_on_each_day_what_lies_in_it(machine):
    work = Work(hour=23, minute=50).user().edit("old.py").commit("1111111 Monday").call("c1", Tokens(output=1))
    work.wait(6).reply("The parser is now strict.")
    work.wait(7).edit("new.py").commit("2222222 Tuesday").call("c2", Tokens(output=20))
    work.reply("The writer is now strict too.").store(machine)

    monday = reported(machine, MONDAY)
    tuesday = reported(machine, TUESDAY)
    assert (monday["activeMinutes"], tuesday["activeMinutes"], reported(machine)["activeMinutes"]) == (10, 3, 13)
    assert (outputs(monday), outputs(tuesday)) == ([("opus", 1)], [("opus", 20)])
    (before,) = monday["sessions"]
    (after,) = tuesday["sessions"]
    assert (before["files"], after["files"]) == (["old.py"], ["new.py"])
    assert [commit["subject"] for commit in before["commits"] + after["commits"]] == ["Monday", "Tuesday"]
    assert (before["outcome"], after["outcome"]) == ("The parser is now strict.", "The writer is now strict too.")
    assert (before["end"], after["start"]) == ("2027-06-14T23:56:00+08:00", "2027-06-15T00:03:00+08:00")


def test_a_gap_over_midnight_between_two_packs_counts_on_both_days(machine):
    Work(hour=23, minute=56).user().store(machine)
    Work(day=TUESDAY, hour=0, minute=3).reply().store(machine)
    assert (reported(machine, MONDAY)["activeMinutes"], reported(machine, TUESDAY)["activeMinutes"]) == (4, 3)


def test_work_after_a_packs_last_message_counts_on_its_own_day(machine):
    Work(hour=23).user().wait(120).edit("late.py").store(machine)
    assert reported(machine, TUESDAY)["sessions"][0]["files"] == ["late.py"]
    assert reported(machine, MONDAY)["sessions"][0]["files"] == []


def test_a_day_without_events_inside_a_pack_has_no_work(machine):
    Work(day=date(2027, 6, 13)).user().wait(48 * 60).edit("late.py").store(machine)
    assert machine.ask("report", "--all", MONDAY) == {"workspaces": []}


def test_the_window_gets_minutes_by_day_and_by_session_and_edits_by_file(machine):
    Work(hour=23, minute=55).user().edit("a.py").edit("b.py").edit("b.py").wait(12).reply().store(machine)
    with machine.memory() as memory:
        (workspace,) = report(memory, EVERYWHERE, DayRange()).workspaces
    assert workspace.minutes_by_day == {MONDAY: 5, TUESDAY: 7}
    assert workspace.sessions[0].active_minutes == 12
    assert list(workspace.edits_by_file.items()) == [("b.py", 2), ("a.py", 1)]


def test_files_are_relative_and_only_those_that_changed_in_the_workspace(machine):
    work = Work().user().edit(machine.workspace() / "src" / "a.py").edit("src/a.py").edit("src\\b.py", outcome="")
    work.edit("failed.py", outcome="failed").edit(machine.home / "scratch.py").edit("../other/c.py").store(machine)
    assert reported(machine)["sessions"][0]["files"] == ["src/a.py", "src/b.py"]


def test_a_commit_is_listed_once(machine):
    Work("a").user().commit("7c41e9a Lock").commit("7c41e9a Lock").store(machine)
    Work("b", hour=11).user().commit("7c41e9a0b Lock").commit("b20d5f3 Lock").store(machine)
    commits = [[commit["id"] for commit in session["commits"]] for session in reported(machine)["sessions"]]
    assert commits == [["7c41e9a"], ["b20d5f3"]]


def test_a_call_in_several_packs_counts_once_in_its_fullest_version(machine):
    Work("a").user().call("shared", Tokens(output=5)).call("own", Tokens(output=100)).reply().store(machine)
    Work("fork", hour=11).user().call("shared", Tokens(output=50)).reply().store(machine)
    Work("elsewhere", hour=12).user().call("shared", Tokens(output=50)).reply().store(machine, "other")
    assert outputs(reported(machine)) == [("opus", 150)]
    assert [outputs(workspace) for workspace in machine.ask("report", "--all")["workspaces"]] == [[("opus", 150)], []]


def test_a_repeated_call_counts_once_in_a_pack_that_runs_over_the_edge(machine):
    Work("a", hour=23).user().call("early", Tokens(output=1)).wait(90).call("late", Tokens(output=20)).store(machine)
    Work("b", TUESDAY).user().call("late", Tokens(output=20)).store(machine)
    assert outputs(reported(machine, TUESDAY)) == [("opus", 20)]


def test_tokens_that_were_not_logged_are_null_beside_those_that_were(machine):
    Work("counted").user().call("c1", Tokens(output=5)).reply().store(machine)
    Work("no-counts", host="copilot").user().call("c2", None).reply().store(machine)
    Work("zeros", host="qwen").user().call("c3", Tokens(), "qwen3").reply().store(machine)
    Work("absurd", host="qwen").user().call("c4", Tokens(2**70), "qwen3").reply().store(machine)
    Work("no-calls", host="cursor").user().reply().store(machine)
    counted, *unknown = reported(machine)["tokens"]
    assert counted == {"model": "opus", "input": 0, "output": 5, "cacheRead": 0, "cacheWrite": 0}
    assert unknown == [{"model": model} | UNKNOWN_COUNTS for model in ("opus", "qwen3", "unknown")]


def test_a_session_that_ends_with_an_empty_reply_keeps_the_outcome_of_an_earlier_pack(machine):
    Work().user().reply().store(machine)
    Work(hour=15).user("commit it").reply("Committed.").store(machine)
    (session,) = reported(machine)["sessions"]
    assert (session["title"], session["outcome"]) == ("Fix the webhook", "The webhook is now idempotent.")


def test_one_workspaces_report_leaves_out_linked_brains(machine):
    Work("own").user().wait(1).reply().store(machine)
    Work("linked").user().wait(9).reply().store(machine, "other")
    machine.run("brain", "link", machine.workspace("other"), "-w", machine.workspace(), "--yes")
    assert session_ids(reported(machine)) == ["own"]
    everywhere = machine.ask("report", "--all")["workspaces"]
    assert [session_ids(workspace) for workspace in everywhere] == [["linked"], ["own"]]


def test_forgotten_words_leave_the_report_and_the_catalog(machine):
    work = Work().user().edit("src/quokka.py").commit("7c41e9a Feed the quokka").reply("The quokka is now fed daily.")
    work.store(machine)
    assert machine.run("report", "--all").out.count("quokka") == 3
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    assert "is now fed daily" in machine.run("report", "--all").out
    assert not machine.files_holding("quokka")


def test_a_forgotten_session_leaves_the_report(machine):
    Work("gone").user().call("c", Tokens(1)).reply().store(machine)
    machine.run("forget", "--session", "gone", "--yes")
    assert machine.ask("report", "--all") == {"workspaces": []}
