"""Where our entry goes, what it holds, the states of a connection, and the consent that connecting asks for."""

import os
import stat

import pytest

from app.agent.connect.connections import connection_problems
from app.core.system.folders import Folders
from app.core.system.platform import own_command
from tests.agent.connect.host_configs import CONFIG_PATHS, connection_state, our_entry, write_config


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes, and restricts symlinks")
@pytest.mark.parametrize("host", CONFIG_PATHS)
def test_a_symlink_and_its_targets_mode_are_kept(machine, home, host):
    path = write_config(home, host, "")
    target = path.rename(home / "dotfile")
    path.symlink_to(target)
    target.chmod(0o640)

    machine.run("connect", host, "--yes")

    assert path.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert our_entry(home, host)


@pytest.mark.parametrize("host", CONFIG_PATHS)
def test_the_server_is_told_where_logs_and_store_are(machine, home, monkeypatch, host):
    variables = {
        "DSH_HOME": str(home / ".dsh"),
        "CODEX_HOME": str(home / ".codex"),
        "XDG_DATA_HOME": str(home / "数 '\"据"),
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    machine.run("connect", host, "--yes")

    assert variables.items() <= our_entry(home, host)["env"].items()


def test_claude_codes_file_follows_its_folder(machine, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    assert machine.ask("connect", "claude-code", "--yes")["path"] == str(home / "claude" / ".claude.json")


@pytest.mark.parametrize("host", CONFIG_PATHS)
def test_the_state_follows_installing_connecting_and_losing_the_command(machine, home, monkeypatch, host):
    monkeypatch.setenv("PATH", "")
    assert connection_state(host) == "not-installed"
    path = write_config(home, host, "")
    assert connection_state(host) == "not-connected"

    old_command = home / "旧 bin" / own_command().name
    old_command.parent.mkdir()
    old_command.touch(0o755)
    with monkeypatch.context() as patch:
        patch.setattr("sys.argv", [str(old_command)])
        machine.run("connect", host, "--yes")
    assert connection_state(host) == "connected"
    assert connection_problems(Folders.of_user()) == []

    old_command.unlink()
    assert connection_state(host) == "command-gone"
    (problem,) = connection_problems(Folders.of_user())
    assert str(old_command) in problem.reason
    assert f"connect {host}" in problem.remedy

    machine.run("connect", host, "--yes")
    assert connection_state(host) == "connected"
    machine.run("disconnect", host, "--yes")
    assert path.read_bytes() == b""


def test_without_a_yes_it_shows_the_change_and_the_workspaces_and_changes_nothing(machine, home):
    machine.talk("Hello", workspace="游戏")
    shown = machine.run("connect", "dsh", code=1).out

    assert str(machine.workspace("游戏")) in shown
    assert "dsh-mcp-client" in shown
    assert not (home / CONFIG_PATHS["dsh"]).exists()
    assert not machine.memory().settings.recording


def test_a_yes_starts_recording_without_the_skipped_workspaces(machine):
    machine.talk("public words", workspace="open")
    machine.talk("private words", workspace="secret")
    machine.run("connect", "dsh", "--skip", "work/missing", "--yes", code=1)
    machine.run("connect", "dsh", "--skip", "work/secret", "--yes")

    recorded_paths = [workspace["path"] for workspace in machine.ask("status")["workspaces"]]
    assert recorded_paths == [str(machine.workspace("open"))]
    assert not machine.files_holding("private words")


def test_at_a_terminal_workspaces_are_left_out_by_number(machine, monkeypatch):
    for workspace in ("busy", "busy", "secret"):
        machine.talk("Hello", workspace=workspace)
    monkeypatch.setattr("app.cli.agents.is_interactive", lambda: True)
    monkeypatch.setattr("app.cli.context.is_interactive", lambda: True)
    # A number out of range, then a valid one typed in full width, the default place, then the confirmation.
    answers = "7\n２，\n\ny\n"

    machine.run("connect", "dsh", stdin=answers.encode())

    assert machine.memory().settings.skipped == [str(machine.workspace("secret"))]
