"""What is stored from DSH's logs."""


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
