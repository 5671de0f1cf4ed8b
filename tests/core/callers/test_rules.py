"""Which rule a client gets, and what each host's rule relies on. The workspaces are "a" and "b"."""

from datetime import UTC, datetime

import pytest

from app.core.hosts import CONNECTABLE_HOSTS
from app.core.hosts.caller_rule import AMBIGUOUS, UNKNOWN, Request
from tests.agent.client import DirectClient
from tests.core.callers.calls import ask_for_pins, log_call
from tests.support import append_records

CLIENT_NAMES = {
    "dsh": "dsh-mcp-client",
    "claude-code": "claude-code",
    "codex": "codex-mcp-client",
    "opencode": "opencode",
    "gemini": "gemini-cli-mcp-client",
    "qwen": "qwen-cli-mcp-client-memory-calendar",
    "kimi": "kimi-code",
    "pi": "pi",
    "openclaw": "openclaw-bundle-mcp",
    "copilot": "copilot-cli",
    "codebuddy": "memory-calendar",
    "cline": "@cline/core",
    "cursor": "cursor-vscode",
}
# Both hosts write Pi's format.
LOG_FOLDERS = {"pi": ".pi/agent/sessions/p", "openclaw": ".openclaw/agents/main/sessions"}


def log_now(path, **record):
    append_records(path, {"timestamp": datetime.now(UTC).isoformat()} | record)


def begin_turn(machine, host, session, workspace, *, logs_call=True):
    path = machine.home / LOG_FOLDERS[host] / f"{session}.jsonl"
    log_now(path, type="session", version=3, id=session, cwd=str(machine.workspace(workspace)))
    log_now(path, type="message", id=f"{session}-1", message={"role": "user", "content": "What did I pin?"})
    if logs_call:
        call = {"type": "toolCall", "id": "c", "name": "memory-calendar__memory_pins", "arguments": {}}
        reply = {"role": "assistant", "content": [call], "stopReason": "toolUse"}
        log_now(path, type="message", id=f"{session}-2", message=reply)


def checkpointed_session(client):
    return client.call("memory_checkpoint")["checkpoints"][0]["sessionId"]


@pytest.mark.parametrize("host", CONNECTABLE_HOSTS)
def test_a_clients_name_belongs_to_one_host(host):
    request = Request("memory_pins", {}, meta={}, client=CLIENT_NAMES[host], time=0, roots=[])
    assert [id for id, other in CONNECTABLE_HOSTS.items() if other.caller_rule.is_client(request)] == [host]


@pytest.mark.parametrize(
    ("host", "roots", "expected"),
    [
        ("opencode", "a", ["of a"]),
        ("gemini", "a", ["of a"]),
        ("gemini", "ab", UNKNOWN),
        ("gemini", "", UNKNOWN),
        ("pi", "a", ["of a"]),
        ("qwen", "a", ["of b"]),
        ("kimi", None, ["of b"]),
        ("openclaw", None, UNKNOWN),
        ("cline", None, UNKNOWN),
        ("copilot", "", UNKNOWN),
        ("codebuddy", None, UNKNOWN),
        ("cursor", "a", UNKNOWN),
    ],
)
def test_with_no_log_only_what_is_reliable_counts(machine, client, monkeypatch, host, roots, expected):
    monkeypatch.chdir(machine.workspace("b"))
    log_call(machine.session("another host's"))
    client.name = CLIENT_NAMES[host]
    client.roots = roots and [machine.workspace(name) for name in roots]
    assert ask_for_pins(client) == expected


def test_a_name_counts_before_another_hosts_metadata(machine, client, monkeypatch):
    monkeypatch.chdir(machine.workspace("b"))
    client.name = "pi"
    client.roots = [machine.workspace("a")]
    client.meta = {"threadId": "t1"}
    assert ask_for_pins(client) == ["of a"]


@pytest.mark.parametrize("name", ["pipeline", "memory-calendar", "my-agent"])
def test_another_program_is_told_by_its_roots(machine, client, name):
    client.name = name
    client.roots = [machine.workspace("a")]
    assert ask_for_pins(client) == ["of a"]


def test_another_program_without_roots_is_looked_for_in_dshs_logs(machine, client):
    client.name = "my-agent"
    assert ask_for_pins(client) == UNKNOWN
    log_call(machine.session("b"))
    assert ask_for_pins(client) == ["of b"]


@pytest.mark.parametrize("name", ["my-agent", "claude-code", "pi"])
def test_a_root_with_a_nul_is_refused(machine, client, name):
    client.name = name
    client.roots = [f"{machine.workspace('a')}/\0"]
    assert ask_for_pins(client) == UNKNOWN
    assert "error" in client.call("memory_pin", text="x")


def test_the_same_call_in_another_project_never_overrules_reliable_roots(machine, client):
    client.name = "pi"
    client.roots = [machine.workspace("a")]
    begin_turn(machine, "pi", "elsewhere", "b")
    assert ask_for_pins(client) == AMBIGUOUS

    begin_turn(machine, "pi", "own", "a")
    assert ask_for_pins(client) == ["of a"]
    assert checkpointed_session(client) == "own"


def test_the_log_chooses_between_several_roots(machine, client):
    client.name = "pi"
    client.roots = [machine.workspace("a"), machine.workspace("b")]
    begin_turn(machine, "pi", "own", "b")
    assert ask_for_pins(client) == ["of b"]


def test_the_log_overrules_a_folder_that_is_not_reliable(machine, client, monkeypatch):
    monkeypatch.chdir(machine.workspace("b"))
    client.name = CLIENT_NAMES["openclaw"]
    begin_turn(machine, "openclaw", "own", "a")
    assert ask_for_pins(client) == ["of a"]

    begin_turn(machine, "openclaw", "rival", "b", logs_call=False)
    assert ask_for_pins(client) == AMBIGUOUS


def test_an_unlogged_call_needs_the_folder_and_every_running_turn_to_agree(machine, client, monkeypatch):
    client.name = CLIENT_NAMES["openclaw"]
    begin_turn(machine, "openclaw", "own", "a", logs_call=False)
    monkeypatch.chdir(machine.workspace("b"))
    assert ask_for_pins(client) == UNKNOWN

    monkeypatch.chdir(machine.workspace("a"))
    assert ask_for_pins(client) == ["of a"]

    begin_turn(machine, "openclaw", "rival", "b", logs_call=False)
    assert ask_for_pins(client) == UNKNOWN


def test_codebuddy_is_told_by_the_session_in_each_call(machine, client):
    client.name = "renamed"
    for name in "ab":
        path = machine.home / f".codebuddy/projects/p/session-{name}.jsonl"
        prompt = {"type": "message", "id": name, "role": "user", "content": [{"type": "input_text", "text": "Hi"}]}
        place = {"sessionId": f"session-{name}", "cwd": str(machine.workspace(name)), "timestamp": 1_750_000_000_000}
        append_records(path, prompt | place)
        client.meta = {"workbuddy.ai/conversationId": f"session-{name}"}
        assert ask_for_pins(client) == [f"of {name}"]


@pytest.mark.usefixtures("client")
def test_copilots_variable_counts_for_copilot_alone(machine, monkeypatch):
    start = {"sessionId": "s1", "context": {"cwd": str(machine.workspace("a"))}}
    log_now(machine.home / ".copilot/session-state/s1/events.jsonl", type="session.start", id="e1", data=start)
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "s1")
    monkeypatch.chdir(machine.workspace("b"))
    with DirectClient(name="copilot-cli", roots=[]) as client:
        assert ask_for_pins(client) == ["of a"]
        client.name = "kimi-code"
        assert ask_for_pins(client) == ["of b"]
