"""The server as a process, with clients that send what Claude Code and Codex send."""

import json
import os
from datetime import UTC, datetime
from uuid import uuid4

from tests.agent.client import StdioClient


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps({"timestamp": datetime.now(UTC).isoformat()} | record) + "\n" for record in records)


def claude_turn(path, cwd, prompt, call_id, **more):
    """Up to its tool call; returns the call's `_meta`."""
    call = {"type": "tool_use", "id": call_id, "name": "mcp__memory-calendar__memory_search", "input": {}}
    for role, content in (("user", prompt), ("assistant", [call])):
        append(path, {"type": role, "uuid": str(uuid4()), "cwd": str(cwd), "message": {"content": content}, **more})
    return {"claudecode/toolUseId": call_id, "progressToken": 2}


def codex_turn(home, thread, cwd, prompt, **more):
    append(
        home / f".codex/sessions/2027/01/02/rollout-2027-01-02T07-14-47-{thread}.jsonl",
        {"type": "session_meta", "payload": {"id": thread, "cwd": str(cwd), **more}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}},
    )
    return {"threadId": thread, "callId": "call_3"}


def two_projects(machine):
    for name in ("项目 a", "b"):
        (machine.workspace(name) / ".git").mkdir()
        machine.talk(f"The icicle of {name}", workspace=name, id=name[-1])
    machine.run("sync")
    return machine.workspace("项目 a"), machine.workspace("b")


def icicles(client, meta=None):
    answer = client.call("memory_search", meta, query="icicle")
    return answer.get("error") or sorted(hit["sessionId"] for hit in answer["hits"])


def test_it_lists_its_tools_within_the_limit_and_touches_no_file(home):
    with StdioClient() as client:
        tools = client.request("tools/list")["result"]["tools"]
    assert len(json.dumps([tools, client.instructions])) <= 6000
    reading = {tool["name"].removeprefix("memory_"): tool["annotations"]["readOnlyHint"] for tool in tools}
    assert [name for name in reading if reading[name]] == ["search", "timeline", "read", "expand", "pins"]
    assert [name for name in reading if not reading[name]] == ["pin", "unpin", "checkpoint", "sediment", "use"]
    assert not list(home.iterdir())


def test_it_outlives_bad_input_and_speaks_utf8_in_any_locale(machine):
    environment = os.environ | {"PYTHONIOENCODING": "gbk"}
    text = " 记住 😀\r\n\ttabs  and\u2028 spaces \n"
    with StdioClient("-w", machine.workspace(), env=environment) as client:
        client.write("not JSON")
        assert "memory_search" in client.call("memory_find")["error"]
        assert "text (string, required)" in client.call("memory_pin", content=text)["error"]
        id = client.call("memory_pin", text=text)["id"]
        assert [(pin["id"], pin["text"]) for pin in client.call("memory_pins")["pins"]] == [(id, text)]
        client.write({"id": "left", "method": "tools/call", "params": {"name": "memory_pins"}})


def test_a_wrong_folder_is_refused_at_the_start(machine):
    assert "is not a folder" in machine.run("mcp", "-w", "nowhere", code=1).err


def test_claude_code_is_told_by_its_log_then_by_its_roots(machine, home):
    a, b = two_projects(machine)
    log = home / ".claude/projects/a/first.jsonl"
    with StdioClient(name="claude-code", roots=[b], cwd=b) as client:
        assert icicles(client, {"claudecode/toolUseId": "toolu_0"}) == ["b"]
        assert "error" in client.call("memory_checkpoint")
        meta = claude_turn(log, a / "src", "What about the icicle?", "toolu_1")
        assert icicles(client, meta) == ["a"]
        assert client.call("memory_checkpoint", meta)["checkpoints"][0]["sessionId"] == "first"
        meta = claude_turn(log.parent / "first/subagents/agent-1.jsonl", b, "Look.", "toolu_2", isSidechain=True)
        assert icicles(client, meta) == ["a"]
        for client.roots in ([], [a, b]):
            assert "could not be told" in icicles(client)


def test_claude_codes_variables_serve_until_the_session_is_cleared(machine, home):
    a, _b = two_projects(machine)
    claude_turn(first := home / ".claude/projects/a/first.jsonl", a, "Hello", "toolu_1")
    os.utime(first, (1, 1))
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(a), "CLAUDE_CODE_SESSION_ID": "first"}
    with StdioClient(name="claude-code", roots=[], env=environment) as client:
        assert client.call("memory_checkpoint")["checkpoints"][0]["sessionId"] == "first"
        claude_turn(first.with_name("second.jsonl"), a, "Hello again", "toolu_2")
        assert "error" in client.call("memory_checkpoint")
        assert icicles(client) == ["a"]


def test_codex_is_told_by_its_thread_then_by_its_turns_workspaces(machine, home):
    a, b = two_projects(machine)

    def working_in(*folders):
        return {"x-codex-turn-metadata": {"workspaces": {str(folder): {} for folder in folders}}}

    with StdioClient(name="codex-mcp-client", cwd=home) as client:
        meta = codex_turn(home, "t1", a, "What about the icicle?")
        assert icicles(client, meta | working_in(b)) == ["a"]
        assert client.call("memory_checkpoint", meta)["checkpoints"][0]["sessionId"] == "t1"
        assert icicles(client, codex_turn(home, "t2", b, "Go", source={"subagent": {}}, parent_thread_id="t1")) == ["a"]
        assert icicles(client, {"threadId": "unlogged"} | working_in(b)) == ["b"]
        assert "could not be told" in icicles(client, working_in(a, b))
        assert "could not be told" in icicles(client)


def test_another_client_is_told_by_its_roots(machine):
    a, _b = two_projects(machine)
    with StdioClient(name="some-editor", roots=[a]) as client:
        assert icicles(client) == ["a"]
