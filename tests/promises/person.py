"""What a person does with folders and agents, for the tests of the promises in docs/privacy.md."""

import shutil
import time
import uuid

from tests.agent.client import DirectClient
from tests.support import ClaudeLog, append_records, git

# Longer than a step of the clock that dates files.
FILE_CLOCK_SECONDS = 0.02


def let_file_clock_move():
    time.sleep(FILE_CLOCK_SECONDS)


def make_project(folder, kind="repository"):
    """Make a "plain" folder, an "empty repository", a "repository" with a commit, or one "with a remote" too."""
    let_file_clock_move()
    (folder / "src").mkdir(parents=True)
    if kind != "plain":
        git(folder, "init", "--template=")
    if kind in ("repository", "with a remote"):
        git(folder, "commit", "--allow-empty", "-m", uuid.uuid4())
    if kind == "with a remote":
        git(folder, "remote", "add", "origin", f"https://example.invalid/team/{uuid.uuid4()}.git")
    return folder


def clone(source, folder):
    let_file_clock_move()
    git(source, "clone", "--template=", source, folder)
    (folder / "src").mkdir(exist_ok=True)
    return folder


def copy(source, folder):
    let_file_clock_move()
    return shutil.copytree(source, folder, ignore=shutil.ignore_patterns("worktrees"))


def rename(folder, new_folder):
    let_file_clock_move()
    new_folder.parent.mkdir(parents=True, exist_ok=True)
    return folder.rename(new_folder)


def swap(one, other):
    parked = rename(one, one.with_name("parked"))
    rename(other, one)
    rename(parked, other)


def delete(folder):
    """Git's files are read-only, which keeps Windows from deleting them."""
    for path in folder.rglob("*"):
        path.chmod(0o700)
    shutil.rmtree(folder)


def add_worktree(repository, folder):
    git(repository, "worktree", "add", "--detach", folder)
    return folder


def remove_worktree(repository, folder):
    git(repository, "worktree", "remove", folder)


class DshSession:
    def __init__(self, machine, folder, id, time):
        self._log = machine.session(folder, id=id, start=time)
        self._log.step = 1000

    def say(self, word, time):
        """Put the word into a prompt, a command, its output, the reasoning and the reply."""
        log = self._log
        log.time = time
        log.user(f"remark {word}")
        log.result(log.call("bash", {"command": f"echo {word}"}), word)
        log.assistant(f"noted {word}", reasoning=f"about {word}")

    def set_title(self, title):
        self._log.event("session/title", title=title)


class ClaudeSession:
    def __init__(self, machine, folder, id, time):
        self._log = ClaudeLog(machine, folder, id, time)

    def say(self, word, time):
        """Put the word into a prompt, a command, its output, the reasoning and the reply."""
        log = self._log
        log.time = time
        call_id = uuid.uuid4().hex
        log.add("user", f"remark {word}")
        log.add(
            "assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": f"echo {word}"}}]
        )
        log.add("user", [{"type": "tool_result", "tool_use_id": call_id, "content": word}])
        thought = {"type": "thinking", "thinking": f"about {word}"}
        log.add("assistant", [thought, {"type": "text", "text": f"noted {word}"}])

    def set_title(self, title):
        append_records(self._log.path, {"type": "ai-title", "aiTitle": title})


SESSION_TYPES = {"dsh": DshSession, "claude": ClaudeSession}


def ask_as_agent(folder, tool, **arguments):
    """Return the answer that an agent gets whose server was started for this folder."""
    with DirectClient(folder) as client:
        return client.call(tool, **arguments)
