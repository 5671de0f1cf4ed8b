"""What a call and its result amount to, whichever host made them."""

import time

import pytest

from app.core.hosts.base import tool_call, tool_result
from app.core.recording.work.calls import CallTracker
from tests.core.recording.work.work_logs import tool_output

PATCH = """*** Begin Patch
*** Update File: a.py
@@
 same
-old
+new
+more
*** Add File: b.py
+one
*** Delete File: c.py
*** End Patch"""
COMMIT = "[main 7c41e9a] Lock the order\n 1 file changed\n"


def ending_of(command, output, outcome):
    tracker = CallTracker()
    tracker.on_call(tool_call("c1", 0, name="Bash", arguments={"command": command}))
    result = tool_result("c1", 0, output)
    result.outcome = outcome
    return tracker.on_result(result)


def commits_of(command, output, outcome="passed"):
    return [action.text for action in ending_of(command, output, outcome).actions if action.kind == "commit"]


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q 2>&1 | tail -4",
        "cd shop && uv run python3.12 -m pytest | tail",
        "pytest > out.log; tail out.log",
        "pytest || true",
        "bash -lc 'pytest | tail'",
        "./check.sh | tee log",
    ],
)
def test_a_failure_that_the_exit_code_hides_is_kept(command):
    ending = ending_of(command, tool_output("pytest-tail"), "passed")
    assert ending.outcomes == {"c1#0": "failed"}
    assert "KeyError" in ending.actions[0].text


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("cat ci.log | tail", tool_output("pytest-tail"), "passed"),
        ("python tidy.py; cat ci.log", tool_output("python-traceback"), "passed"),
        ("git log -3 | cat", "error: this commit mends it", "passed"),
        ("kubectl logs web | tail", tool_output("python-traceback"), "passed"),
        ("cat > notes.md <<EOF\npytest | tail\nEOF\ncat ci.log", tool_output("pytest-tail"), "passed"),
        ("pytest -s | tail", tool_output("python-traceback") + tool_output("pytest-passed"), "passed"),
        ("cargo test | tail", "test result: ok. 3 passed; 0 failed", "passed"),
        ("grep -rn TODO src", "Exit code 1", "failed"),
        ("cd src && ls | rg tea 2>/dev/null", "", "failed"),
        ("git diff --exit-code", "-old\n+new", "failed"),
        ("test -f .env", "", "failed"),
        ("command -v tsc", "", "failed"),
    ],
)
def test_what_is_no_failure_keeps_no_output(command, output, outcome):
    ending = ending_of(command, output, outcome)
    assert ending.outcomes == {"c1#0": "passed"}
    assert ending.actions == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep tea menu.txt", "grep: menu.txt: No such file or directory"),
        ("grep --tea menu.txt", "grep: unrecognized option '--tea'"),
        ("cargo build && grep tea out", tool_output("cargo-build")),
        ("cd menu && grep tea *", "bash: line 1: cd: menu: No such file or directory"),
    ],
)
def test_a_real_failure_beside_a_search_stays_one(command, output):
    assert [action.kind for action in ending_of(command, output, "failed").actions] == ["error"]


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("git-commit-root", "Add the price list"),
        ("git-commit-amend", "Raise the price of tea"),
        ("git-commit-detached", "Try a third price"),
        ("git-commit-chinese", "调整茶叶价格"),
    ],
)
def test_a_commit_is_read_from_real_output(name, subject):
    (commit,) = commits_of("git commit", tool_output(name))
    commit_id, stored_subject = commit.split(" ", 1)
    assert f" {commit_id}] " in tool_output(name)
    assert stored_subject == subject


@pytest.mark.parametrize(
    "command",
    [
        "git add . && git -C shop -c user.name=Dev commit -m 'Lock the order' && git log --oneline -1",
        "git commit -m \"$(cat <<'EOF'\nLock the order\n\nIt's needed.\nEOF\n)\" && git log -1",
        "git commit -F - <<EOF\nLock the order\nEOF",
        "git commit -am 'Lock the order' 2>&1 | tail -3",
        "git cherry-pick 1a2b3c4",
        r'& "C:\Program Files\Git\bin\git.exe" commit -m "Lock the order"',
    ],
)
def test_a_commit_is_found_in_any_form_of_the_command(command):
    assert commits_of(command, COMMIT) == ["7c41e9a Lock the order"]


def test_a_commit_counts_although_the_push_after_it_fails():
    ending = ending_of("git commit -m x && git push", COMMIT + tool_output("git-push-rejected"), "failed")
    assert [action.kind for action in ending.actions] == ["commit", "error"]


@pytest.mark.parametrize(
    "command",
    ["git log", "cat ci.log", "echo 'git commit'", "grep -r 'git commit' .", "cat ci.log; git commit -qm Tidy"],
)
def test_a_commit_that_is_only_shown_is_none(command):
    assert commits_of(command, COMMIT) == []


def test_our_own_tools_leave_nothing():
    tracker = CallTracker()
    calls = [
        tool_call("c1", 0, name="mcp__memory__memory_report", arguments={}),
        tool_call("c1", 0, name="Bash", arguments={"command": "memory-calendar search tea"}),
    ]
    for call in calls:
        result = tool_result("c1", 0, "Error: no such pack")
        result.outcome = "failed"
        assert tracker.on_call(call) == []
        assert tracker.on_result(result) is None


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Edit", {"file_path": "a", "old_string": "1\n2\n3", "new_string": "1\nx\ny\n3"}, [(2, 1)]),
        ("edit", {"filePath": "a", "oldString": "1\n2", "newString": "2\n1"}, [(1, 1)]),
        ("edit", {"path": "a", "edits": [{"oldText": "1", "newText": ""}, {"oldText": "2", "newText": "x"}]}, [(1, 2)]),
        ("StrReplaceFile", {"path": "a", "edit": {"old": "1", "new": "2"}}, [(1, 1)]),
        ("Write", {"file_path": "a", "content": "1\n2\n"}, [(2, 0)]),
        ("str_replace_editor", {"command": "create", "path": "a", "file_text": "1"}, [(1, 0)]),
        ("edit_file", {"path": "a", "code_edit": "// ... existing code ..."}, [(None, None)]),
        ("Edit", {"file_path": "a", "edits": 7}, [(None, None)]),
        ("apply_patch", PATCH, [(2, 1), (1, 0), (None, None)]),
        ("shell", {"command": ["apply_patch", PATCH]}, [(2, 1), (1, 0), (None, None)]),
    ],
)
def test_lines_are_counted_from_the_arguments(tool, arguments, expected):
    actions = CallTracker().on_call(tool_call("c1", 0, name=tool, arguments=arguments))
    assert [(action.added, action.removed) for action in actions if action.kind == "edit"] == expected


@pytest.mark.parametrize("piece", ["1.", "<<a ", "<<A\n", "$(", "'", "a|"])
def test_an_odd_command_takes_little_time(piece):
    start = time.process_time()
    ending_of(f"x{piece * 50_000}x", "", "failed")
    assert time.process_time() - start < 3
