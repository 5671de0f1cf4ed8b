"""What is stored from DSH's logs."""

import json

from tests.core.hosts.parsed import events_of, said


def test_an_upgraded_log_is_read_once(machine):
    log = machine.talk("one")
    old_path = log.path.rename(log.path.with_name("session.v3.jsonl.zstd"))
    machine.run("sync")

    log.path.write_bytes(old_path.read_bytes())
    log.turn("two", "OK.")

    assert machine.ask("sync")["messages"] == 2
    assert machine.texts() == ["one", "OK.", "two", "OK."]


def test_inherited_messages_and_subagents_are_not_stored(machine):
    parent = machine.session(id="parent")
    parent.user("shared", id="m1")

    # This is a fork of a fork, so two inherited parts come before its own messages.
    fork = machine.session(id="fork", parentSession="parent", isSeeded=True)
    for inherited_text in ("shared", "from the fork in between"):
        fork.user(inherited_text, id="m1")
        fork.event("session/end-seed", inherited=True)
    fork.user("own")
    fork.event("session/end-seed")

    machine.talk("delegated", origin="subagent", parentSession="parent")
    machine.run("sync")

    stored = [(row["sessionId"], row["text"]) for row in machine.exported()]
    assert stored == [("parent", "shared"), ("fork", "own")]


def test_an_answer_follows_its_question_once(machine):
    log = machine.session()
    call_id = log.call("ask_user_question", {"questions": [{"id": "tea", "question": "Which tea?"}]})
    machine.run("sync")
    for _repeat in range(2):
        log.result(call_id, json.dumps({"answers": [{"id": "tea", "selected": ["Green"], "custom": "loose leaf"}]}))
        log.time += 1
    log.user(json.dumps({"answers": [{"id": "cup", "selected": ["Mug"]}]}), kind="user-question-reply")

    assert said(machine) == [("assistant", "Which tea?"), ("user", "Green\nloose leaf"), ("user", "Mug")]


def test_a_plan_and_the_feedback_on_it_are_kept(machine):
    log = machine.session()
    refusal = "Error: The user chose to keep planning; their feedback: Make it deeper"
    log.result(log.call("exit_plan_mode", {"plan": "Dig a pond"}), refusal)
    log.result(log.call("exit_plan_mode", {"plan": "Dig a pond"}), "Plan approved")
    log.result(log.call("read", {"path": "notes"}), refusal)

    assert said(machine) == [("assistant", "Dig a pond"), ("user", "Make it deeper")]


def test_a_goal_is_kept_once_with_who_set_it(machine):
    log = machine.session()
    for phase in ("active", "paused"):
        log.event("goal/change", goal={"id": "g1", "objective": "Green tests", "phase": phase})
    log.user("<goal_round>Green tests</goal_round>", kind="goal")
    log.event("goal/change", operation="clear")
    log.call("create_goal", {"objective": "Quick tests"})
    log.event("goal/change", goal={"id": "g2", "objective": "Quick tests"})

    assert said(machine) == [("user", "Green tests"), ("assistant", "Quick tests")]


def test_only_an_unknown_record_with_text_is_signalled(machine):
    log = machine.session()
    log.event("voice/note", words="请保留旧的名字")
    log.event("heartbeat", count=1)
    log.event("compaction/summary", text="A summary")

    assert [event.name for event in events_of("dsh", log, "unknown")] == ["voice/note"]
