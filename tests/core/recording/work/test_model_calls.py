"""Each model call counts once, with the session that it was made for."""

import shutil

import pytest

from app.core.records import Tokens
from tests.core.hosts.codex.rollout import START, Rollout
from tests.core.recording.work.work_logs import WorkLog, output_tokens
from tests.support import DAY


@pytest.fixture
def log(machine):
    log = WorkLog(machine, machine.workspace(), id="first")
    log.add("user", "Hello")
    return log


def count(log, total, last):
    """Log Codex's running total of output tokens."""

    def usage(tokens):
        return {"input_tokens": tokens * 10, "cached_input_tokens": tokens * 4, "output_tokens": tokens}

    log.event("token_count", info={"total_token_usage": usage(total), "last_token_usage": last and usage(last)})


def test_a_split_reply_counts_once_across_readings_and_packs(machine, log):
    log.reply("m1", 1)
    assert output_tokens(machine) == {"first": 1}
    machine.run("checkpoint", "-w", machine.workspace())
    log.reply("m1", 50, "Hi.")
    assert output_tokens(machine) == {"first": 50}
    machine.remove_cache()
    assert output_tokens(machine) == {"first": 50}


@pytest.mark.parametrize("has_new_ids", [False, True])
def test_a_fork_counts_only_its_own_calls(machine, log, has_new_ids):
    log.reply("m1", 50, "Hi.")
    fork = WorkLog(machine, log.cwd, id="second", start=log.time)
    if has_new_ids:
        fork.add("user", "Hello")
        fork.reply("m1", 50, "Hi.")
    else:
        shutil.copy(log.path, fork.path)
    fork.add("user", "Go on")
    fork.reply("m2", 7, "Yes.")

    assert output_tokens(machine) == {"first": 50, "second": 7}
    machine.remove_cache()
    assert output_tokens(machine) == {"first": 50, "second": 7}


@pytest.mark.parametrize("place", ["own folder", "beside the session", "inside the session"])
def test_claude_codes_subagents_count_for_their_session(machine, log, place):
    log.reply("m1", 50, "I will ask a helper.")
    machine.run("sync")
    helper = log.subagent(machine)
    if place == "beside the session":
        helper.path = helper.path.rename(log.path.with_name(helper.path.name))
    elif place == "inside the session":
        helper.path = log.path
    helper.reply("m1", 50, "I will ask a helper.", isSidechain=True)
    helper.reply("m2", 7, "The wombat is here.", isSidechain=True)
    log.turn("Thanks")

    assert output_tokens(machine) == {"first": 57}
    helper.reply("m3", 100, "And more.", isSidechain=True)
    log.turn("Thanks again")
    assert output_tokens(machine) == {"first": 157}
    machine.remove_cache()
    assert output_tokens(machine) == {"first": 157}
    assert machine.files_holding("wombat") == []


def test_dshs_subagents_count_for_the_session_at_the_top(machine):
    top = machine.session(id="top")
    top.user("Hello")
    top.assistant("Hi.", tokens=Tokens(output=50))
    child = machine.session(id="child", start=top.time, origin="subagent", parentSession="top")
    child.assistant("The wombat is here.", tokens=Tokens(output=7))
    assert output_tokens(machine) == {"top": 57}

    grandchild = machine.session(id="grandchild", start=child.time, origin="subagent", parentSession="child")
    grandchild.assistant("So it is.", tokens=Tokens(output=100))
    child.assistant("Done.", tokens=Tokens(output=1000))

    assert output_tokens(machine) == {"top": 1157}
    assert machine.files_holding("wombat") == []


def test_a_damaged_subagents_log_stops_nothing(machine, log):
    log.reply("m1", 50, "Hi.")
    log.subagent(machine).path.write_bytes(b"\xff{not a log\n")
    assert output_tokens(machine) == {"first": 50}


def test_codexs_running_totals_become_calls(machine):
    log = Rollout(machine)
    log.add("turn_context", model="gpt-tea")
    log.turn("Hello", id="turn-1")
    count(log, total=5, last=5)
    count(log, total=5, last=5)
    count(log, total=12, last=None)
    resumed = Rollout(machine, start=START + DAY)
    resumed.event("task_started", turn_id="turn-2")
    resumed.say("user", "Go on")
    count(resumed, total=12, last=7)
    resumed.say("agent", "Yes.")
    count(resumed, total=112, last=100)

    assert output_tokens(machine) == {"t1": 112}
    first = machine.exported()[1]["calls"][0]
    assert first["model"] == "gpt-tea"
    assert first["tokens"] == {"input": 30, "output": 5, "cacheRead": 20}


def test_codexs_subagents_count_for_their_session(machine):
    count(Rollout(machine).turn("Hello"), total=5, last=5)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "t1"}}}
    count(Rollout(machine, id="t2", start=START + 5000, source=source).turn("A task"), total=5, last=5)
    assert output_tokens(machine) == {"t1": 10}
