"""What connecting does beyond our entry, in every host, and how it is brought up to date and undone."""

import json
import os
import threading
import tomllib

import pytest

from app.agent.connect import host_lock
from app.agent.connect.connections import connection_problems
from app.core.hosts import CONNECTABLE_HOSTS, HOSTS
from app.core.system import files
from app.core.system.folders import Folders
from app.core.system.platform import own_command
from tests.agent.connect.host_configs import connection_state, our_entry, write_config

READING_TOOLS = ("search", "timeline", "report", "read", "expand", "pins")
READING_RULES = [f"mcp__memory-calendar__memory_{name}" for name in READING_TOOLS]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def allowed_in(path):
    return json.loads(path.read_bytes())["permissions"]["allow"]


def test_every_host_can_be_connected():
    assert CONNECTABLE_HOSTS == HOSTS


@pytest.mark.parametrize("host", CONNECTABLE_HOSTS)
def test_a_host_without_files_is_connected_and_left_without_files(machine, home, monkeypatch, host):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("KIMI_CODE_HOME", str(home / "moved"))
    path = home / machine.ask("connect", host, "--yes")["path"]
    assert connection_state(host) == "connected"
    assert "KIMI_CODE_HOME" in path.read_text("utf-8")
    assert not machine.ask("connect", host)["changed"]

    machine.run("disconnect", host, "--yes")
    assert connection_state(host) == "not-installed"


def test_claude_code_loads_the_tools_and_allows_only_the_reading_ones(machine, home):
    original = json.dumps({"env": {"KEY": "hunter2"}, "permissions": {"allow": [READING_RULES[0]]}}, indent=4)
    settings = write(home / ".claude/settings.json", original)
    shown = machine.run("connect", "claude-code", "--yes").out
    assert our_entry(home, "claude-code")["alwaysLoad"]
    assert allowed_in(settings) == READING_RULES
    assert all(text in shown for text in [str(settings), *READING_RULES[1:]])
    assert "hunter2" not in shown

    assert READING_RULES[1] in machine.run("disconnect", "claude-code", "--yes").out
    assert settings.read_text() == original


def test_after_the_host_has_rewritten_its_settings_only_ours_go(machine, home):
    machine.run("connect", "claude-code", "--yes")
    settings = home / ".claude/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | {"model": "m"}))
    machine.run("disconnect", "claude-code", "--yes")
    assert json.loads(settings.read_bytes()) == {"model": "m"}


def test_codex_waits_for_the_server_and_a_time_that_the_user_chose_stays(machine, home):
    path = write_config(home, "codex", "#:schema x\n[tui]\n")
    machine.run("connect", "codex", "--yes")
    assert our_entry(home, "codex")["omit_tools_from"] == ["deferred"]
    assert path.read_text().startswith("#:schema x\nmcp_optional_startup_grace_ms = 30000\n")

    path.write_text(path.read_text().replace("30000", "0"))
    assert not machine.ask("connect", "codex")["changed"]
    machine.run("disconnect", "codex", "--yes")
    assert tomllib.loads(path.read_text()) == {"mcp_optional_startup_grace_ms": 0, "tui": {}}


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_an_entry_of_the_last_release_is_reported_and_brought_up_to_date(machine, home, host):
    command = json.dumps(str(own_command()))
    old_texts = {
        "claude-code": '{"mcpServers": {"memory-calendar": {"type": "stdio", "command": COMMAND, "args": ["mcp"],'
        ' "env": {"MINE": "1"}, "tools": {"memory_pin": {"mode": "ask"}}}}}',
        "codex": '[mcp_servers.memory-calendar]\ncommand = COMMAND\nargs = ["mcp"]\nenv = {MINE = "1"}\n\n'
        '[mcp_servers.memory-calendar.tools.memory_pin]\nmode = "ask"\n',
    }
    path = write_config(home, host, old_texts[host].replace("COMMAND", command))
    assert connection_state(host) == "outdated"
    (problem,) = connection_problems(Folders.of_user())
    assert f"connect {host}" in problem.remedy

    assert machine.ask("connect", host, "--yes")["changed"]
    assert connection_state(host) == "connected"
    assert our_entry(home, host)["env"]["MINE"] == "1"
    assert our_entry(home, host)["tools"] == {"memory_pin": {"mode": "ask"}}

    machine.run("disconnect", host, "--yes")
    assert path.read_text() in ("", '{"mcpServers": {}}')


@pytest.mark.parametrize(
    "original",
    [
        "",
        'model = "k"',
        '[[permission.rules]]\ndecision = "deny"\npattern = "Bash"\n\n# models\n[models]\n',
        '[permission]\nrules = [{decision = "deny", pattern = "Bash"}]\n',
        "[permission]\nrules = []\n",
    ],
)
def test_rules_are_added_to_a_toml_list(machine, home, original):
    path = write(home / ".kimi-code/config.toml", original)
    machine.run("connect", "kimi", "--yes")
    rules = tomllib.loads(path.read_text())["permission"]["rules"]
    assert [rule["pattern"] for rule in rules if rule["decision"] == "allow"] == READING_RULES
    machine.run("disconnect", "kimi", "--yes")
    assert path.read_text() == original


def test_what_is_saved_for_undoing_holds_nothing_between_two_edits(machine, home):
    original = '{"mcpServers": { }, "key": "hunter2", "permissions": {"allow": [ ]}}'
    path = write(home / ".qwen/settings.json", original)
    machine.run("connect", "qwen", "--yes")
    assert "hunter2" not in (Folders.of_user().data / "connections.json").read_text("utf-8")
    machine.run("disconnect", "qwen", "--yes")
    assert path.read_text() == original


def test_the_file_that_the_host_reads_is_used_and_is_cleaned_after_the_host_has_left_it(machine, home):
    older = write(home / ".codebuddy/mcp.json", "{}")
    assert machine.ask("connect", "codebuddy", "--yes")["path"] == str(older)
    write(home / ".codebuddy/.mcp.json", "{}")
    assert connection_state("codebuddy") == "not-connected"
    machine.run("disconnect", "codebuddy", "--yes")
    assert older.read_text() == "{}"


def test_an_entry_that_cline_has_nested_is_understood(machine, home):
    entry = {"transport": {"type": "stdio", "command": "/gone"}}
    text = json.dumps({"mcpServers": {"memory-calendar": entry}})
    path = write(home / ".cline/data/settings/cline_mcp_settings.json", text)
    assert connection_state("cline") == "command-gone"
    machine.run("connect", "cline", "--yes")
    assert "/gone" not in path.read_text("utf-8")


def test_if_one_file_is_broken_or_cannot_be_written_none_is_changed(machine, home, monkeypatch):
    state = write_config(home, "claude-code", "{}")
    settings = write(home / ".claude/settings.json", '{"permissions": {"allow": 3}}')
    assert str(settings) in machine.run("connect", "claude-code", "--yes", code=1).err
    assert state.read_text() == "{}"

    settings.write_text("{}")
    rewrite = files.rewrite_users_file

    def refuse_settings(path, data):
        if path.name == settings.name:
            raise PermissionError(13, "Permission denied")
        rewrite(path, data)

    monkeypatch.setattr(files, "rewrite_users_file", refuse_settings)
    machine.run("connect", "claude-code", "--yes", code=1)
    assert state.read_text() == "{}"


def test_claude_codes_lock_is_waited_for_and_a_stale_one_is_taken_over(machine, home, monkeypatch):
    state = write_config(home, "claude-code", "{}")
    lock = home / ".claude.json.lock"
    lock.mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(host_lock, "MAX_WAIT_SECONDS", 0.1)
        machine.run("connect", "claude-code", "--yes", code=1)
    assert state.read_text() == "{}"

    def finish_writing():
        state.write_text('{"starts": 2}')
        lock.rmdir()

    holder = threading.Timer(0.3, finish_writing)
    holder.start()
    machine.run("connect", "claude-code", "--yes")
    holder.join()
    assert json.loads(state.read_bytes()).keys() == {"starts", "mcpServers"}

    lock.mkdir()
    os.utime(lock, (1, 1))
    machine.run("disconnect", "claude-code", "--yes")
    assert not lock.exists()


def test_with_no_host_all_that_are_found_are_connected_after_one_question(machine, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "No host was found" in machine.run("connect", "--yes", code=1).err
    (home / ".pi/agent").mkdir(parents=True)
    write_config(home, "codex", "")
    machine.run("connect", code=1)
    assert connection_state("pi") == "not-connected"

    monkeypatch.setattr("app.cli.context.is_interactive", lambda: True)
    machine.run("connect", stdin=b"y\n")
    outcomes = machine.ask("connect")["hosts"]
    assert [(outcome["host"], outcome["changed"]) for outcome in outcomes] == [("codex", False), ("pi", False)]


def test_with_no_host_a_broken_config_does_not_stop_the_others(machine, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    broken = write_config(home, "claude-code", "{")
    write_config(home, "codex", "")
    assert str(broken) in machine.run("connect", "--yes", code=1).err
    assert connection_state("codex") == "connected"
