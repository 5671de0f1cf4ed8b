"""The server as a process, with clients that send what Claude Code and Codex send."""

import json
import os
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from tests.agent.client import StdioClient
from tests.support import append_records

pytestmark = pytest.mark.system_clock


@pytest.fixture
def projects(machine):
    """Two git repositories. Each has one stored session about an icicle, with the id "a" or "b"."""
    folders = []
    for name, session_id in (("项目 a", "a"), ("b", "b")):
        folder = machine.workspace(name)
        (folder / ".git").mkdir()
        machine.talk(f"The icicle of {name}", workspace=name, id=session_id)
        folders.append(folder)
    machine.run("sync")
    return folders


def log_now(path, record):
    """Append a record with the current time, as a host does just before it calls the server."""
    append_records(path, {"timestamp": datetime.now(UTC).isoformat()} | record)


def claude_turn(path, cwd, prompt, call_id, **fields):
    """Log a turn of Claude Code up to its tool call, and return the call's `_meta`."""
    call = {"type": "tool_use", "id": call_id, "name": "mcp__memory-calendar__memory_search", "input": {}}
    for role, content in (("user", prompt), ("assistant", [call])):
        record = {"type": role, "uuid": str(uuid4()), "cwd": str(cwd), "message": {"content": content}}
        log_now(path, record | fields)
    return {"claudecode/toolUseId": call_id, "progressToken": 2}


def codex_turn(home, thread, cwd, prompt, **fields):
    """Log the start of a Codex thread, and return the `_meta` of a call from it."""
    path = home / f".codex/sessions/2027/01/02/rollout-2027-01-02T07-14-47-{thread}.jsonl"
    log_now(path, {"type": "session_meta", "payload": {"id": thread, "cwd": str(cwd)} | fields})
    log_now(path, {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}})
    return {"threadId": thread, "callId": "call_3"}


def codex_workspaces(*folders):
    """Return the part of `_meta` in which Codex names the folders of a turn."""
    return {"x-codex-turn-metadata": {"workspaces": {str(folder): {} for folder in folders}}}


def sessions_found(client, meta=None):
    """Search for the icicle. The sessions that are found show which project the call was answered from."""
    answer = client.call("memory_search", meta, query="icicle")
    return sorted(hit["sessionId"] for hit in answer["hits"])


def search_error(client, meta=None):
    return client.call("memory_search", meta, query="icicle")["error"]


def checkpointed_session(client, meta=None):
    return client.call("memory_checkpoint", meta)["checkpoints"][0]["sessionId"]


def test_it_lists_its_tools_within_the_limit_and_touches_no_file(home):
    with StdioClient() as client:
        tools = client.request("tools/list")["result"]["tools"]
    assert len(json.dumps([tools, client.instructions])) <= 6000
    first_line = client.instructions.splitlines()[0]
    assert all(word in first_line for word in ("上次", "memory_search", "memory_pin"))
    is_read_only = {tool["name"].removeprefix("memory_"): tool["annotations"]["readOnlyHint"] for tool in tools}
    reading = [name for name in is_read_only if is_read_only[name]]
    writing = [name for name in is_read_only if not is_read_only[name]]
    assert reading == ["search", "timeline", "report", "read", "expand", "pins"]
    assert writing == ["pin", "unpin", "checkpoint", "sediment", "use"]
    assert not list(home.iterdir())


def test_it_outlives_bad_input_and_speaks_utf8_in_any_locale(machine):
    environment = os.environ | {"PYTHONIOENCODING": "gbk"}
    text = " 记住 😀\r\n\ttabs  and\u2028 spaces \n"
    with StdioClient("-w", machine.workspace(), env=environment) as client:
        client.write("not JSON")
        assert "memory_search" in client.call("memory_find")["error"]
        assert "text (string, required)" in client.call("memory_pin", content=text)["error"]
        id = client.call("memory_pin", text=text)["id"]
        (pin,) = client.call("memory_pins")["pins"]
        assert pin["id"] == id
        assert pin["text"] == text
        # The client leaves with a call unanswered, and the server must still exit with 0.
        client.write({"id": "left", "method": "tools/call", "params": {"name": "memory_pins"}})


def test_a_wrong_folder_is_refused_at_the_start(machine):
    assert "is not a folder" in machine.run("mcp", "-w", "nowhere", code=1).err


def test_claude_code_is_identified_by_its_log_then_by_its_roots(projects, home):
    project_a, project_b = projects
    log = home / ".claude/projects/a/first.jsonl"
    with StdioClient(name="claude-code", roots=[project_b], cwd=project_b) as client:
        assert sessions_found(client, {"claudecode/toolUseId": "not-in-any-log"}) == ["b"]
        assert "error" in client.call("memory_checkpoint")

        meta = claude_turn(log, project_a / "src", "What about the icicle?", call_id="toolu_1")
        assert sessions_found(client, meta) == ["a"]
        assert checkpointed_session(client, meta) == "first"

        subagent_log = log.parent / "first/subagents/agent-1.jsonl"
        meta = claude_turn(subagent_log, project_b, "Look.", call_id="toolu_2", isSidechain=True)
        assert sessions_found(client, meta) == ["a"]

        for unclear_roots in ([], [project_a, project_b]):
            client.roots = unclear_roots
            assert "could not be told" in search_error(client)


def test_claude_codes_variables_serve_until_the_session_is_cleared(projects, home):
    project_a, _project_b = projects
    first_log = home / ".claude/projects/a/first.jsonl"
    claude_turn(first_log, project_a, "Hello", call_id="toolu_1")
    os.utime(first_log, (1, 1))  # The log is older than the server.
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(project_a), "CLAUDE_CODE_SESSION_ID": "first"}
    with StdioClient(name="claude-code", roots=[], env=environment) as client:
        assert checkpointed_session(client) == "first"

        # `/clear` starts a new log, and the server's variables still name the old session.
        claude_turn(first_log.with_name("second.jsonl"), project_a, "Hello again", call_id="toolu_2")
        assert "error" in client.call("memory_checkpoint")
        assert sessions_found(client) == ["a"]


def test_codex_is_identified_by_its_thread_then_by_its_turns_workspaces(projects, home):
    project_a, project_b = projects
    with StdioClient(name="codex-mcp-client", cwd=home) as client:
        meta = codex_turn(home, "t1", project_a, "What about the icicle?")
        assert sessions_found(client, meta | codex_workspaces(project_b)) == ["a"]
        assert checkpointed_session(client, meta) == "t1"

        subagent_meta = codex_turn(home, "t2", project_b, "Go", source={"subagent": {}}, parent_thread_id="t1")
        assert sessions_found(client, subagent_meta) == ["a"]

        assert sessions_found(client, {"threadId": "unlogged"} | codex_workspaces(project_b)) == ["b"]
        assert "could not be told" in search_error(client, codex_workspaces(project_a, project_b))
        assert "could not be told" in search_error(client)


def test_another_client_is_identified_by_its_roots(projects):
    project_a, _project_b = projects
    with StdioClient(name="some-editor", roots=[project_a]) as client:
        assert sessions_found(client) == ["a"]
