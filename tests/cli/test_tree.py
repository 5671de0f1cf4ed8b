"""`tree` and `issue` on the command line."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from app.core.clock import Clock
from tests.agent.client import DirectClient
from tests.support import SHARED, needs_samples

# The day on which the sample setup was made.
NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)
# The title and confidence of each note in the sample setup, and whether it is archived.
SAMPLE_NOTES = [
    ("回复语言", 1, False),
    ("冰锥数值", 0.83, False),
    ("杂项", 0.7, False),
    ("旧的打包脚本", 0.2, True),
    ("Release checklist", 0.8, False),
    ("Staging port", 0.6, True),
    ("导出失败的原因", 0.75, False),
    ("2027-01-02 技术知识", 0.7, False),
    ("2027-01-02 技术知识", 0.6, False),
    ("2027-01-01", 0.63, False),
]


@pytest.fixture
def clock():
    """Commands run at `NOW`, because a note's confidence depends on the day."""
    return Clock(NOW.timestamp, UTC)


@pytest.fixture
def team(machine):
    """A machine with two linked agents, `main` and `dev`, each with a tree."""
    for name in ("main", "dev"):
        machine.run("tree", "init", "-w", machine.workspace(name), "--agent", name, "--team", "--yes")
    return machine


def day_after(days):
    return NOW.date() + timedelta(days=days)


def file_contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def summaries(notes):
    return [(note["title"], note["confidence"], note["archived"]) for note in notes]


def copy_sample_setup(home):
    """Copy the sample into the home folder, and make the copy writable."""
    shutil.copytree(SHARED / "samples/memory-tree", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    home.chmod(0o755)
    for path in home.rglob("*"):
        if path.is_dir():
            path.chmod(0o755)


def test_nothing_changes_without_opting_in(machine):
    folder = machine.workspace()
    (folder / "MEMORY.md").write_text("## [P2] A\nmarmalade\n")
    before = file_contents(folder)
    assert "memory/archive" in machine.run("tree", "init", "-w", folder, code=1).out
    commands = [
        ["tree", "scan"],
        ["tree", "cleanup"],
        ["tree", "sediment", "--content", "x"],
        ["issue", "create", "x"],
    ]
    for command in commands:
        assert "tree init" in machine.run(*command, "-w", folder, code=1).err
    assert machine.found("marmalade") == []
    assert file_contents(folder) == before


def test_a_note_from_sediment_to_use(team):
    id = team.ask("tree", "sediment", "--agent", "main", "--content", "端口改成 8188", "--type", "rule")["id"]
    assert team.found("端口") == [id]
    assert team.ask("read", id)["messages"][0]["text"] == "端口改成 8188"

    assert team.ask("tree", "use", id, "--agent", "main")["confidence"] == 0.81
    team.run("tree", "confirm", id, "--agent", "main")
    (note,) = team.ask("tree", "scan", "--agent", "main")["notes"]
    expected = {
        "id": id,
        "priority": "P1",
        "ttl": "90d",
        "file": "MEMORY.md",
        "confidence": 0.95,
        "stage": "green",
        "archived": False,
    }
    assert {key: note[key] for key in expected} == expected

    later = day_after(190)
    assert team.ask("tree", "visualize", "--agent", "main", "--as-of", later)["notes"][0]["confidence"] == 0.55
    assert "◆ 0.55 P1 端口改成 8188" in team.run("tree", "visualize", "--all", "--as-of", later).out
    assert "past" in team.run("tree", "visualize", "--all", "--as-of", "2020-01-01", code=1).err

    team.run("tree", "stop", "--agent", "main")
    assert team.found("端口") == []
    team.run("tree", "init", "-w", team.workspace(), "--yes")
    assert team.search("端口")["hits"][0]["confidence"] == 0.98


def test_a_note_reaches_the_team_and_nobody_else(team):
    id = team.ask("tree", "sediment", "--agent", "dev", "--content", "-", stdin=b"The word is marmalade.")["id"]
    assert team.ask("tree", "search", "marmalade", "--agent", "main", "--scope", "self")["hits"] == []
    team_hits = team.ask("tree", "search", "marmalade", "--agent", "main")["hits"]
    assert [hit["id"] for hit in team_hits] == [id]
    assert team.ask("tree", "use", id, "--agent", "main")["confidence"] == 0.81
    assert "No note" in team.run("tree", "use", id, "-w", team.workspace("stranger"), code=1).err


def test_an_agents_name_must_be_known_and_cannot_be_taken_twice(team):
    assert "main, dev" in team.run("tree", "scan", "--agent", "nobody", code=1).err
    assert "already" in team.run("tree", "init", "-w", team.workspace("third"), "--agent", "dev", "--yes", code=1).err


def test_a_team_shares_its_issues_and_what_was_learned_becomes_a_note(team):
    assert team.ask("issue", "create", "By main", "--agent", "main")["id"] == 1
    assert team.ask("issue", "create", "By dev", "--agent", "dev")["id"] == 2
    for wrong_options in ([], ["--learnings", " "], ["--learnings", "x", "--skip-learnings"]):
        team.run("issue", "close", 1, "--agent", "main", *wrong_options, code=1)

    team.run("issue", "close", 1, "--agent", "dev", "--learnings", "改用连续碰撞检测")
    # Neither a closed issue nor an unknown one can be closed.
    team.run("issue", "close", 1, "--agent", "dev", "--skip-learnings", code=1)
    team.run("issue", "close", 9, "--agent", "dev", "--skip-learnings", code=1)
    issues = team.ask("issue", "list", "--agent", "main")["issues"]
    assert [issue["status"] for issue in issues] == ["closed", "open"]

    team.run("issue", "close", 2, "--agent", "dev", "--skip-learnings")
    notes = team.ask("tree", "scan", "--all")["notes"]
    assert [(note["title"], note["priority"]) for note in notes] == [("By main", "P1")]


@needs_samples
def test_the_sample_setup_is_adopted_with_every_note(machine, home):
    copy_sample_setup(home)
    before = file_contents(home)
    for _time in range(2):  # Adopting it again changes nothing.
        notes = machine.ask("tree", "init", "--config", home / "memory-like-a-tree.json", "--yes")["notes"]
        assert summaries(notes) == SAMPLE_NOTES
        issues = machine.ask("issue", "list", "--agent", "default")["issues"]
        assert [(issue["id"], issue["status"]) for issue in issues] == [(1, "closed"), (2, "open")]
    assert machine.ask("tree", "search", "marmalade", "--agent", "default")["found"]
    archived_note = notes[3]
    assert machine.ask("tree", "restore", archived_note["id"], "--agent", "default")["stage"] == "yellow"
    assert before.items() <= file_contents(home).items()


def test_adoption_takes_settings_and_what_only_the_archive_has(machine, home):
    workspace = home / ".memory-like-a-tree/workspace"
    workspace.mkdir(parents=True)
    archive = home / "old data/archive"
    archive.mkdir(parents=True)
    row = {"id": "main:Gone", "title": "Gone", "priority": "P2", "confidence": 0.1, "content_preview": "marmalade"}
    (archive / "2026-01-01.jsonl").write_text(json.dumps(row) + "\n{torn")

    config = home / "config.json"
    config.write_text(json.dumps({"decay": {"rates": {"P2": "fast"}}}))
    assert "decayP2" in machine.run("tree", "init", "--config", config, "--yes", code=1).err

    config.write_text(json.dumps({"paths": {"data_dir": "~/old data"}, "decay": {"grace_period_days": 5}}))
    result = machine.ask("tree", "init", "--config", config, "--yes")
    assert summaries(result["notes"]) == [("Gone", 0.1, True)]
    assert len(result["problems"]) == 1

    restored = machine.ask("tree", "restore", result["notes"][0]["id"], "--agent", "default")
    assert restored["archiveOn"] == str(day_after(56))
    assert (workspace / "MEMORY.md").read_text("utf-8") == "## [P2] Gone\n\nmarmalade\n"


def test_cleanup_says_why_a_faded_note_stays_and_so_does_an_agents_search(machine):
    folder = machine.workspace()
    (folder / "MEMORY.md").write_text("## [P2] Old\nmarmalade\n\n---\n\nNever push.\n")
    machine.run("tree", "init", "-w", folder, "--yes")
    machine.run("config", "tree.threshold", "0.9")
    printed = machine.run("tree", "cleanup", "-w", folder).out
    assert "MEMORY.md:4: 'Old'" in printed
    assert "No note has faded" not in printed

    result = machine.ask("tree", "cleanup", "-w", folder)
    assert result["archived"] == []
    assert len(result["problems"]) == 1
    with DirectClient(folder, machine.clock) as agent:
        assert agent.call("memory_search", query="marmalade")["problems"] == result["problems"]
