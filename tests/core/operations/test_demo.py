"""The demo has work to report on and errors to look up."""

import pytest

from app.core.operations.demo import build_demo
from app.core.system.folders import Folders


@pytest.fixture
def demo(machine, monkeypatch):
    """A machine whose commands run on the demo."""
    folders = build_demo(machine.home, machine.clock)
    monkeypatch.setattr(Folders, "of_user", lambda: folders)
    return machine


def test_the_last_week_has_commits_branches_and_tokens(demo):
    workspaces = demo.ask("report", "--all")["workspaces"]
    sessions = [session for workspace in workspaces for session in workspace["sessions"]]
    subjects = [commit["subject"] for session in sessions for commit in session["commits"]]
    assert {subject.isascii() for subject in subjects} == {True, False}
    assert all(tokens["input"] and tokens["output"] for workspace in workspaces for tokens in workspace["tokens"])
    assert "fix/long-jobs" in {row.get("branch") for row in demo.exported()}


def test_an_error_is_found_in_both_sessions_that_met_it(demo):
    hits = demo.ask("search", "--all", "PIL.Image.DecompressionBombError: Image size exceeds limit")["hits"]
    assert {hit["title"] for hit in hits[:2]} == {"展会海报生成不了缩略图", "Contact sheet fails on the banner"}


def test_one_error_was_never_fixed(demo):
    hit = demo.ask("search", "--all", "CUDA error: an illegal memory access was encountered")["hits"][0]
    work = demo.ask("read", hit["sessionId"], "--work")["work"]
    assert [action["outcome"] for action in work if action["kind"] == "command"] == ["failed"] * 3
