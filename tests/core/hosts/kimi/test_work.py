"""Outcomes, changed lines and model calls in Kimi Code's logs."""

import pytest

from app.core.records import Tokens
from tests.core.hosts.kimi.test_parser import START, loop, message, write
from tests.core.hosts.stored import endings, model_calls, reported_output_tokens, said_texts
from tests.support import append_records

USAGE = {"inputOther": 10, "output": 5, "inputCacheRead": 100, "inputCacheCreation": 20}
REQUEST = {"type": "llm.request", "model": "k2", "modelAlias": "work/k2"}
RECORD = {"type": "usage.record", "model": "work/k2", "usage": USAGE, "usageScope": "turn"}
CALL = ("k2", Tokens(10, 5, 100, 20))


@pytest.mark.parametrize(
    ("result", "ending"),
    [
        ({"output": "fine"}, "passed"),
        ({"output": "no lamp\nCommand failed with exit code: 2.", "isError": True}, "failed"),
        ({"output": "half\nInterrupted by user", "isError": True}, "refused"),
        ({"output": 'Tool "Edit" was not run because the user rejected it.', "isError": True}, "refused"),
        ({"output": "task_id: t1\npid: 4\nstatus: running"}, ""),
    ],
)
def test_a_call_ends_by_its_error_flag(machine, result, ending):
    assert endings("kimi", write(machine, loop("tool.result", "r", result=result))) == [ending]


def test_a_step_that_is_logged_twice_in_either_order_is_one_model_call(machine):
    ends = [loop("step.end", f"s{number}", usage=USAGE) for number in range(2)]
    assert model_calls("kimi", write(machine, REQUEST, RECORD, ends[0], ends[1], RECORD)) == [CALL] * 2


def test_interrupted_steps_and_compactions_count_once_across_forks(machine):
    records = [REQUEST, RECORD, RECORD, RECORD | {"usageScope": "session"}]
    assert model_calls("kimi", write(machine, *records), write(machine, *records, session="fork")) == [CALL] * 3


def test_a_steps_end_gives_the_name_of_the_model_behind_an_alias(machine):
    records = [RECORD, loop("step.end", "s", usage=USAGE, model="k2"), RECORD | {"usageScope": "session"}]
    assert model_calls("kimi", write(machine, *records)) == [CALL] * 2


def test_a_subagent_adds_its_tokens_to_the_session(machine):
    log = write(machine, message("Go"), REQUEST, RECORD)
    records = [record | {"time": START + 9} for record in (message("SUBAGENT"), RECORD)]
    append_records(log.parent.with_name("agent-0") / log.name, *records)
    assert reported_output_tokens(machine) == 10
    assert said_texts(machine) == ["Go"]
