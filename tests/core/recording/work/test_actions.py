"""Outcomes, errors and edits, from the logs of Claude Code, DSH and Codex into packs."""

import json
import subprocess

import pytest

from tests.core.hosts.codex.rollout import Rollout
from tests.core.recording.work.work_logs import SECRET, WorkLog, actions_of, branches_of, work_of

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


@pytest.fixture
def log(machine):
    return WorkLog(machine, machine.workspace()).turn("The tests are red.")


def test_a_result_reaches_its_command_in_a_later_reading_and_an_ended_pack(machine, log):
    call = log.call("Bash", command="pytest")
    assert work_of(machine) == [("command", "pytest", "")]
    machine.run("checkpoint", "-w", machine.workspace())
    log.turn("Meanwhile, another thing.")
    machine.run("sync")
    log.result(call, "Exit code 1\nE   KeyError: 'tea'", is_error=True)

    assert work_of(machine) == [("command", "pytest", "failed"), ("error", "E KeyError: 'tea'", "")]
    command, error = machine.exported()[1]["actions"]
    assert error["source"] == command["id"]


def test_errors_stand_after_their_own_commands(machine, log):
    first = log.call("Bash", command="make a")
    second = log.call("Bash", command="make b")
    log.result(second, "error: b", is_error=True)
    log.result(first, "error: a", is_error=True)
    assert [text for _kind, text, _outcome in work_of(machine)] == ["make a", "error: a", "make b", "error: b"]


def test_a_rebuilt_cache_changes_no_pack(machine, log):
    log.branch = "main"
    log.run("pytest", "E   KeyError: 'tea'", code=1)
    log.branch = "fix"
    log.result(log.call("Edit", file_path=f"{log.cwd}/a.py", old_string="a", new_string="b"), "Updated.")
    log.reply("m1", 1)
    log.reply("m1", 50, "Done.")
    machine.run("sync")
    (pack,) = machine.folders.data.rglob("pk-*")
    written = pack.stat().st_mtime_ns

    machine.remove_cache()

    assert branches_of(machine) == {"fix"}
    assert pack.stat().st_mtime_ns == written


@pytest.mark.parametrize("output", [REFUSAL, "Exit code 137\n[Request interrupted by user for tool use]\nerror: half"])
def test_a_refusal_is_no_error_and_no_edit(machine, log, output):
    log.result(log.call("Bash", command="make"), output, is_error=True)
    log.result(log.call("Write", file_path="a.py", content="a"), output, is_error=True)
    assert work_of(machine) == [("command", "make", ""), ("edit", "a.py", "failed")]


def test_a_failed_edit_keeps_its_error_and_not_the_text_that_it_quotes(machine, log):
    output = "<tool_use_error>String to replace not found in file.\nString: the missing tea</tool_use_error>"
    log.result(log.call("Edit", file_path="a.py", old_string="a", new_string="b"), output, is_error=True)
    assert work_of(machine) == [("edit", "a.py", "failed"), ("error", "String to replace not found in file.", "")]


def test_the_hosts_own_diff_wins(machine, log):
    diff = {"filePath": "a.py", "structuredPatch": [{"lines": [" a", "-b", "+c"]}, {"lines": ["-b", "+c"]}]}
    log.result(log.call("Edit", file_path="a.py", old_string="b", new_string="c"), "Updated.", toolUseResult=diff)
    assert [(action["added"], action["removed"]) for action in actions_of(machine)] == [(2, 2)]


def test_a_command_in_the_background_ends_with_its_notice(machine, log):
    call = log.call("Bash", command="make")
    log.result(call, "Command running in background with ID: b1")
    assert work_of(machine) == [("command", "make", "")]
    notice = (
        f"<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>{call}</tool-use-id>\n<status>failed</status>\n"
        '<summary>Background command "Build" failed with exit code 2</summary>\n</task-notification>'
    )
    log.add("user", notice)
    assert work_of(machine) == [("command", "make", "failed")]


def test_secrets_and_other_output_stay_out(machine, log):
    log.branch = f"try/API_KEY={SECRET}"
    log.run("deploy", f"Error: refused API_KEY={SECRET}", code=1)
    log.run("git commit", f"[main 7c41e9a] Set API_KEY={SECRET}")
    log.run("ls", "an ordinary listing")

    assert [kind for kind, _text, _outcome in work_of(machine)] == ["command", "error", "command", "commit", "command"]
    assert machine.files_holding(SECRET) == []
    assert machine.files_holding("ordinary listing") == []


def test_paths_are_relative_from_a_subfolder_and_a_worktree(machine):
    project = machine.workspace()
    worktree = machine.home / "trees/fix"
    git = ["git", "-C", project, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for arguments in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", worktree]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    (project / "pay").mkdir()
    outside = machine.home / "notes.md"
    below = WorkLog(machine, project / "pay", id="below").turn("Edit them.")
    below.call("Write", file_path="hook.py")
    below.call("Write", file_path=str(outside))
    beside = WorkLog(machine, worktree, id="beside").turn("Edit it.")
    beside.call("Write", file_path=str(worktree / "web/cart.ts"))

    assert {action["text"] for action in actions_of(machine)} == {"pay/hook.py", outside.as_posix(), "web/cart.ts"}


def test_a_session_whose_log_starts_with_a_subagent_is_recorded(machine):
    log = WorkLog(machine, machine.workspace())
    log.add("user", "Warmup", isSidechain=True)
    log.turn("Hello")
    machine.run("sync")
    assert machine.texts() == ["Hello", "OK."]


def test_dsh_tells_a_failure_by_its_last_line(machine):
    log = machine.talk("Build it.")
    log.command("make", "cc: error: no input files", exit_code=2)
    log.command("cat log", "[exit code: 2]\nand more")
    log.result(log.call("bash", {"command": "rm -r build"}), 'Error: the user rejected tool "bash"', is_error=True)
    log.event("working-directory/change", cwd=str(machine.workspace() / "pay"))
    log.edit("hook.py", "a", "b")

    assert work_of(machine) == [
        ("command", "make", "failed"),
        ("error", "cc: error: no input files", ""),
        ("command", "cat log", "passed"),
        ("command", "rm -r build", ""),
        ("edit", "pay/hook.py", "passed"),
    ]


@pytest.mark.parametrize(
    "output",
    [
        "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\nmake: \n\terror: no tea\n",
        "Exit code: 1\nWall time: 0 seconds\nOutput:\nerror: no tea\n",
        json.dumps({"output": "Brewing\nerror: no tea\n", "metadata": {"exit_code": 1}}),
    ],
)
def test_each_form_of_codexs_output_is_read(machine, output):
    log = Rollout(machine, git={"branch": "tea"}).turn("Build it.")
    log.call("c1", "exec_command", cmd="make")
    log.output("c1", output)
    assert work_of(machine) == [("command", "make", "failed"), ("error", "error: no tea", "")]
    assert branches_of(machine) == {"tea"}


def test_a_long_command_of_codex_ends_when_it_is_waited_for(machine):
    log = Rollout(machine).turn("Build it.")
    log.call("c1", "exec_command", cmd="make")
    log.output("c1", "Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\nProcess exited with code 0")
    assert work_of(machine) == [("command", "make", "")]
    log.call("c2", "write_stdin", session_id=7)
    log.output("c2", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nerror: no tea")
    assert work_of(machine) == [("command", "make", "failed"), ("error", "error: no tea", "")]


def test_codexs_items_tell_how_a_scripts_calls_ended(machine):
    log = Rollout(machine, paginated=True).turn("Build it.")
    log.item("CommandExecution", id="exec-1", command=["make"], exit_code=2, aggregated_output="error: no tea")
    change = {"type": "update", "unified_diff": "@@ -1 +1,2 @@\n-a\n+b\n+c\n"}
    log.item("FileChange", id="exec-2", status="completed", changes={str(machine.workspace() / "a.py"): change})
    log.item("FileChange", id="exec-3", status="declined", changes={"b.py": change})

    assert work_of(machine)[1:] == [
        ("error", "error: no tea", ""),
        ("edit", "a.py", "passed"),
        ("edit", "b.py", "failed"),
    ]
    assert actions_of(machine)[2]["added"] == 2
