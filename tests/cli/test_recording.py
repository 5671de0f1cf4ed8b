"""`sync` on the command line."""

import json
import signal
import subprocess
import sys

import pytest


def next_report(process):
    return json.loads(process.stdout.readline())


def test_without_logs_the_hosts_are_named_in_the_users_language(machine):
    assert "No logs of DSH, Claude Code, Codex or " in machine.run("sync").out
    machine.run("config", "language", "zh")
    assert "没有找到日志（查找了 DSH、Claude Code、Codex 及其他 " in machine.run("sync").out


@pytest.mark.system_clock
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_watching_stores_new_turns_until_interrupted(machine):
    log = machine.talk("first")
    command = [sys.executable, "-m", "app", "sync", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert next_report(process)["messages"] == 2
        log.user("second")
        assert next_report(process)["messages"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == 0
