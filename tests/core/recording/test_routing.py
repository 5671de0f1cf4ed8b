"""Which workspace a session belongs to."""

import os
import shutil

from app.core.hosts import HOSTS
from app.core.hosts.base import LogHeader
from app.core.recording.routing import SessionStart, find_destinations
from tests.support import ClaudeLog, git


def test_a_subfolder_and_a_worktree_join_their_repository(machine):
    repository = machine.workspace("repo")
    subfolder = machine.workspace("repo/src")
    git(repository, "init")
    git(repository, "commit", "--allow-empty", "-m", "start")
    git(repository, "worktree", "add", machine.home / "tree")
    forged = machine.workspace("forged")
    shutil.copy(machine.home / "tree/.git", forged)
    git(machine.home, "init")
    start_folders = [subfolder, machine.home / "tree", forged, machine.workspace("plain")]
    for number, folder in enumerate(start_folders):
        ClaudeLog(machine, folder, f"c{number}").turn(f"said {number}")
    machine.run("sync")

    def workspace_names_by_session():
        return {row["sessionId"]: os.path.basename(row["workspace"]) for row in machine.exported()}

    assert workspace_names_by_session() == {"c0": "repo", "c1": "repo", "c2": "forged", "c3": "plain"}
    machine.talk("DSH takes the folder as it is", workspace="repo/src", id="dsh")
    machine.run("sync")
    machine.remove_cache()
    assert workspace_names_by_session() == {"c0": "repo", "c1": "repo", "c2": "forged", "c3": "plain", "dsh": "src"}
    assert len(machine.exported()) == 10


def test_each_host_has_a_placeholder_of_its_own_for_sessions_without_a_folder(machine):
    header = LogHeader(session="s", cwd="", started=0)
    sessions = [SessionStart(HOSTS[host], header) for host in ("claude-code", "codex")]
    with machine.memory() as memory:
        paths = [destination.workspace.path for destination in find_destinations(memory.store, sessions)]
    assert paths == ["(Claude Code)", "(Codex)"]
