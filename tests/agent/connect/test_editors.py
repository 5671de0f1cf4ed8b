"""Connecting and disconnecting change nothing in a config but our entry, whatever its syntax and layout."""

import json

import pytest

from app.agent.connect import connections
from app.core.system.folders import Folders
from app.core.system.platform import own_command
from tests.agent.connect.host_configs import connection_state, our_entry, write_config

YAML_WITH_TAG = "# 我的配置\n- id: tool-web  # off\n  disabled: !!js process.env.CI\n\n# the end\n"
# None stands for no file.
VALID_CONFIGS = {
    "dsh": [
        None,
        "",
        "[]",
        "[]\n",
        "# note\n[]  # none yet\n",
        "# only a comment",
        "---\n",
        "--- []\n",
        "[\n]\n",
        YAML_WITH_TAG,
        YAML_WITH_TAG.replace("\n", "\r\n"),
        "\ufeff" + YAML_WITH_TAG,
        "- id: a",
        "  - id: a\n  - id: b\n",
        "---\n- id: a\n...\n",
        '[{"id": "a"}]',
        '[\n  {"id": "a"}, # why\n]\n',
        "-\n  id: a\n",
        "- id: a\n  script: !!js |\n    1 + 1\n",
        "- &row {id: a}\n- *row\n",
        "- id: 😀\n",
    ],
    "claude-code": [
        None,
        "",
        "{}",
        "{ }\n",
        '{"mcpServers":{}}',
        '{"a":1.0,"b":"\\u4e2d }","mcpServers":{"x":{}}}',
        '{\r\n\t"projects": {"/a": {"mcpServers": {}}},\r\n\t"n": 1e3\r\n}\r\n',
        '\ufeff{\n  "mcpServers": {\n    "other": {"command": "x"}\n  },\n  "z": []\n}\n',
    ],
    "codex": [
        None,
        "",
        'model = "o"',
        '# 注释\r\nmodel = "o"\r\n',
        "\n\n",
        "[mcp_servers]\n",
        '[mcp_servers.other]\ncommand = "x"  # mine\n\n# about tui\n[tui]\ntheme = "dark"\n# last\n',
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n',
    ],
}
INVALID_CONFIGS = {
    "dsh": [b"- a: [", b"key: value\n", b"- a\n---\n- b\n", b"&a [*a]", "- 中".encode("gbk")],
    "claude-code": [b'{"a":', b"[]", b'{"mcpServers": 3}'],
    "codex": [b"[a", b"mcp_servers = 3"],
}


def cases(configs_by_host):
    return [(host, config) for host, configs in configs_by_host.items() for config in configs]


@pytest.mark.parametrize(("host", "original"), cases(VALID_CONFIGS))
def test_connecting_twice_gives_one_entry_and_disconnecting_the_original_bytes(machine, home, host, original):
    path = write_config(home, host, original)
    assert machine.ask("connect", host, "--yes")["changed"]
    connected = path.read_bytes()
    assert not machine.ask("connect", host)["changed"]
    assert path.read_bytes() == connected

    entry = our_entry(home, host)
    assert entry["command"] == str(own_command())
    assert entry["args"] == ["mcp"]
    original_text = original or ""
    if "\r\n" in original_text:
        assert b"\n" not in connected.replace(b"\r\n", b"")
    for line in original_text.splitlines():
        comment = line.partition("#")[2]
        assert comment.encode() in connected

    assert machine.ask("disconnect", host, "--yes")["changed"]
    assert not machine.ask("disconnect", host)["changed"]
    disconnected = path.read_bytes().decode() if path.exists() else None
    assert disconnected == original


@pytest.mark.parametrize(
    ("host", "original", "appended", "expected"),
    [
        ("dsh", "- id: a\n", "\n# later\n- id: b\n", "- id: a\n\n# later\n- id: b\n"),
        ("dsh", "", "# later\n", "[]\n# later\n"),
        ("codex", "a = 1\n", "\n# b\n[b]\n", "a = 1\n\n# b\n[b]\n"),
    ],
)
def test_what_is_written_after_connecting_survives_disconnecting(machine, home, host, original, appended, expected):
    path = write_config(home, host, original)
    machine.run("connect", host, "--yes")
    path.write_bytes(path.read_bytes() + appended.encode())
    machine.run("disconnect", host, "--yes")
    assert path.read_text() == expected


def test_state_that_the_host_writes_meanwhile_survives(machine, home):
    path = write_config(home, "claude-code", '{"starts": 1}')
    planned = connections.plan(Folders.of_user(), "claude-code", connect=True)
    path.write_text('{"starts": 2}')
    connections.apply(machine.memory(), planned)

    state = json.loads(path.read_bytes())
    state["mcpServers"]["other"] = {}
    path.write_text(json.dumps(state))
    machine.run("disconnect", "claude-code", "--yes")

    assert json.loads(path.read_bytes()) == {"starts": 2, "mcpServers": {"other": {}}}


def test_an_entry_that_shares_a_row_with_another_plugin_is_removed_alone(machine, home):
    other_plugin = "- insert:\n    - id: notes\n      config: {serverName: memory}\n"
    our_old_plugin = "    - id: memory-calendar\n      config:\n        command: /gone\n"
    path = write_config(home, "dsh", other_plugin + our_old_plugin)

    machine.run("connect", "dsh", "--yes")
    assert our_entry(home, "dsh")["serverName"] == "memory-calendar"  # the other plugin has the short name

    machine.run("disconnect", "dsh", "--yes")
    assert path.read_text() == other_plugin


@pytest.mark.parametrize(("host", "data"), cases(INVALID_CONFIGS))
def test_a_config_that_cannot_be_parsed_is_refused_untouched(machine, home, host, data):
    path = write_config(home, host, "")
    path.write_bytes(data)
    for command in ("connect", "disconnect"):
        (error_line,) = machine.run(command, host, "--yes", code=1).err.splitlines()
        assert str(path) in error_line

    assert path.read_bytes() == data
    assert connection_state(host) == "unreadable"
    assert not machine.memory().settings.recording
