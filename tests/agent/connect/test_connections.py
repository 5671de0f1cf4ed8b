import json
import os
import tomllib

import pytest
from ruamel.yaml import YAML

from app.agent.connect import connections
from app.core.operations.memory import Memory
from app.core.system.folders import Folders
from app.core.system.platform import own_command

FILES = {"dsh": ".dsh/cordis.patch.yml", "claude-code": ".claude.json", "codex": ".codex/config.toml"}
TAGGED = "# 我的配置\n- id: tool-web  # off\n  disabled: !!js process.env.CI\n\n# the end\n"
CONFIGS = [
    *(
        ("dsh", text)
        for text in (
            *(None, "", "[]", "[]\n", "# note\n[]  # none yet\n", "# only a comment", "---\n", "--- []\n", "[\n]\n"),
            *(TAGGED, TAGGED.replace("\n", "\r\n"), "\ufeff" + TAGGED, "- id: a", "  - id: a\n  - id: b\n"),
            *("---\n- id: a\n...\n", '[{"id": "a"}]', '[\n  {"id": "a"}, # why\n]\n', "-\n  id: a\n"),
            *("- id: a\n  script: !!js |\n    1 + 1\n", "- &row {id: a}\n- *row\n", "- id: 😀\n"),
        )
    ),
    *(
        ("claude-code", text)
        for text in (
            *(None, "", "{}", "{ }\n", '{"mcpServers":{}}', '{"a":1.0,"b":"\\u4e2d }","mcpServers":{"x":{}}}'),
            '{\r\n\t"projects": {"/a": {"mcpServers": {}}},\r\n\t"n": 1e3\r\n}\r\n',
            '\ufeff{\n  "mcpServers": {\n    "other": {"command": "x"}\n  },\n  "z": []\n}\n',
        )
    ),
    *(
        ("codex", text)
        for text in (
            *(None, "", 'model = "o"', '# 注释\r\nmodel = "o"\r\n', "\n\n", "[mcp_servers]\n"),
            '[mcp_servers.other]\ncommand = "x"  # mine\n\n# about tui\n[tui]\ntheme = "dark"\n# last\n',
            *('mcp_servers = { other = { command = "x" } }\n', 'mcp_servers.other.command = "x"\n'),
        )
    ),
]


def write(home, host, text):
    path = home / FILES[host]
    if text is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    return path


def entry(home, host):
    """Read as the host reads it."""
    text = (home / FILES[host]).read_text("utf-8-sig")
    if host == "dsh":
        rows = YAML(typ="safe").load(text.replace("!!js", ""))
        (ours,) = [p for row in rows for p in row.get("insert", ()) if p["id"] == "memory-calendar"]
        return ours["config"]
    return (json.loads(text)["mcpServers"] if host == "claude-code" else tomllib.loads(text)["mcp_servers"])[
        "memory-calendar"
    ]


def states():
    return {connection.host: connection.state for connection in connections.connections(Folders.of_user())}


@pytest.mark.parametrize(("host", "original"), CONFIGS)
def test_connecting_twice_gives_one_entry_and_disconnecting_the_original_bytes(machine, home, host, original):
    path = write(home, host, original)
    assert machine.ask("connect", host, "--yes")["changed"]
    once = path.read_bytes()
    assert not machine.ask("connect", host)["changed"]
    assert path.read_bytes() == once
    assert (entry(home, host)["command"], entry(home, host)["args"]) == (str(own_command()), ["mcp"])
    if "\r\n" in (original or ""):
        assert b"\n" not in once.replace(b"\r\n", b"")
    assert all(line.partition("#")[2].encode() in once for line in (original or "").splitlines())
    assert machine.ask("disconnect", host, "--yes")["changed"]
    assert not machine.ask("disconnect", host)["changed"]
    assert (path.read_bytes().decode() if path.exists() else None) == original


@pytest.mark.parametrize(
    ("host", "before", "after"),
    [("dsh", "- id: a\n", "\n# later\n- id: b\n"), ("dsh", "", "# later\n"), ("codex", "a = 1\n", "\n# b\n[b]\n")],
)
def test_what_is_written_after_connecting_survives_disconnecting(machine, home, host, before, after):
    path = write(home, host, before)
    machine.run("connect", host, "--yes")
    path.write_bytes(path.read_bytes() + after.encode())
    machine.run("disconnect", host, "--yes")
    assert path.read_text() == (before or "[]\n") + after


def test_claude_codes_later_state_survives(machine, home):
    path = write(home, "claude-code", '{"starts": 1}')
    planned = connections.plan(Folders.of_user(), "claude-code", connect=True)
    path.write_text('{"starts": 2}')
    connections.apply(Memory(), planned)
    state = json.loads(path.read_bytes())
    state["mcpServers"]["other"] = {}
    path.write_text(json.dumps(state))
    machine.run("disconnect", "claude-code", "--yes")
    assert json.loads(path.read_bytes()) == {"starts": 2, "mcpServers": {"other": {}}}


def test_an_entry_among_other_plugins_goes_alone(machine, home):
    theirs = "- insert:\n    - id: notes\n      config: {serverName: memory}\n"
    path = write(home, "dsh", theirs + "    - id: memory-calendar\n      config:\n        command: /gone\n")
    machine.run("connect", "dsh", "--yes")
    assert entry(home, "dsh")["serverName"] == "memory-calendar"
    machine.run("disconnect", "dsh", "--yes")
    assert path.read_text() == theirs


@pytest.mark.parametrize(
    ("host", "data"),
    [
        *(("dsh", data) for data in (b"- a: [", b"key: value\n", b"- a\n---\n- b\n", b"&a [*a]", "- 中".encode("gbk"))),
        *(("claude-code", data) for data in (b'{"a":', b"[]", b'{"mcpServers": 3}')),
        *(("codex", data) for data in (b"[a", b"mcp_servers = 3")),
    ],
)
def test_a_config_that_cannot_be_parsed_is_refused_untouched(machine, home, host, data):
    path = write(home, host, "")
    path.write_bytes(data)
    for command in ("connect", "disconnect"):
        (line,) = machine.run(command, host, "--yes", code=1).err.splitlines()
        assert str(path) in line
    assert path.read_bytes() == data
    assert states()[host] == "unreadable"
    assert not Memory().settings.recording


@pytest.mark.skipif(os.name == "nt", reason="modes and symlinks")
@pytest.mark.parametrize("host", FILES)
def test_a_symlink_and_its_targets_mode_are_kept(machine, home, host):
    path = write(home, host, "")
    target = home / "dotfile"
    path.rename(target)
    path.symlink_to(target)
    target.chmod(0o640)
    machine.run("connect", host, "--yes")
    assert path.is_symlink() and target.stat().st_mode & 0o777 == 0o640 and entry(home, host)


@pytest.mark.parametrize("host", FILES)
def test_the_server_is_told_where_logs_and_store_are(machine, home, monkeypatch, host):
    moved = {
        "DSH_HOME": str(home / ".dsh"),
        "CODEX_HOME": str(home / ".codex"),
        "XDG_DATA_HOME": str(home / "数 '\"据"),
    }
    for name, value in moved.items():
        monkeypatch.setenv(name, value)
    machine.run("connect", host, "--yes")
    assert moved.items() <= entry(home, host)["env"].items()


def test_claude_codes_file_follows_its_folder(machine, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    assert machine.ask("connect", "claude-code", "--yes")["path"] == str(home / "claude" / ".claude.json")


@pytest.mark.parametrize("host", FILES)
def test_states_and_a_command_that_is_gone(machine, home, monkeypatch, host):
    monkeypatch.setenv("PATH", "")
    assert states()[host] == "not-installed"
    write(home, host, "")
    assert states()[host] == "not-connected"
    old = home / "旧 bin" / own_command().name
    old.parent.mkdir()
    old.touch(0o755)
    with monkeypatch.context() as patch:
        patch.setattr("sys.argv", [str(old)])
        machine.run("connect", host, "--yes")
    assert (states()[host], connections.connection_problems(Folders.of_user())) == ("connected", [])
    old.unlink()
    (problem,) = connections.connection_problems(Folders.of_user())
    assert states()[host] == "command-gone" and str(old) in problem.reason and f"connect {host}" in problem.remedy
    machine.run("connect", host, "--yes")
    assert states()[host] == "connected"
    machine.run("disconnect", host, "--yes")
    assert (home / FILES[host]).read_bytes() == b""


def test_without_a_yes_it_shows_the_change_and_the_workspaces_and_changes_nothing(machine, home):
    machine.talk("Hello", workspace="游戏")
    shown = machine.run("connect", "dsh", code=1).out
    assert str(machine.workspace("游戏")) in shown and "dsh-mcp-client" in shown
    assert not (home / FILES["dsh"]).exists() and not Memory().settings.recording


def test_a_yes_starts_recording_without_the_skipped_workspaces(machine):
    machine.talk("public words", workspace="open")
    machine.talk("private words", workspace="secret")
    machine.run("connect", "dsh", "--skip", "work/missing", "--yes", code=1)
    machine.run("connect", "dsh", "--skip", "work/secret", "--yes")
    assert [w["path"] for w in machine.ask("status")["workspaces"]] == [str(machine.workspace("open"))]
    assert not machine.files_holding("private words")


def test_at_a_terminal_workspaces_are_left_out_by_number(machine, monkeypatch):
    for workspace in ("busy", "busy", "secret"):
        machine.talk("Hello", workspace=workspace)
    for module in ("agents", "context"):
        monkeypatch.setattr(f"app.cli.{module}.is_interactive", lambda: True)
    machine.run("connect", "dsh", stdin="7\n２，\ny\n".encode())
    assert Memory().settings.skipped == [str(machine.workspace("secret"))]
