"""A commit that git does not announce is kept if its own command line lists it."""

import pytest

from tests.core.recording.work.work_logs import WorkLog, work_of

COMMIT = "git commit -qm 'Feed the bees'"
IN_FULL = "commit 7c41e9a (HEAD -> main)\nAuthor: A <a@example.com>\nDate:   Mon\n\n    Feed the bees\n"


def commits(machine, command, output, code=0):
    log = WorkLog(machine, machine.workspace())
    log.add("user", "Ship it.")
    log.run(command, output, code)
    return [text for kind, text, _outcome in work_of(machine) if kind == "commit"]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (f"{COMMIT} && git log --oneline -3", "7c41e9a Feed the bees\n1111111 Feed the bees\n2222222 Feed the hens"),
        (f"{COMMIT}; git show --oneline --stat", "7c41e9a (HEAD -> main) Feed the bees\n a.py | 1 +"),
        (f"{COMMIT} && git log -1", IN_FULL),
        ("git commit -qF - <<EOF\nFeed the bees\nEOF\ngit log --oneline -1", "7c41e9a Feed the bees"),
        ("git commit -m 'Feed the bees' && git log --oneline", "[main 7c41e9a] Feed the bees\n7c41e9a1 Feed the bees"),
    ],
)
def test_the_commands_own_commit_is_kept_once(machine, command, output):
    assert commits(machine, command, output) == ["7c41e9a Feed the bees"]


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        (f"{COMMIT}; git log --oneline -1", "2222222 Feed the hens", 0),
        (f"{COMMIT}; git log --oneline -1", "nothing to commit, working tree clean\n1111111 Feed the bees", 0),
        (f"{COMMIT}; git log --oneline -1; false", "1111111 Feed the bees", 1),
        (f"git log --oneline -1 && {COMMIT}", "1111111 Feed the bees", 0),
    ],
)
def test_an_older_commit_is_not(machine, command, output, code):
    assert commits(machine, command, output, code) == []
