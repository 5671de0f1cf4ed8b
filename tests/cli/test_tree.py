import json
import shutil
from datetime import date, timedelta

import pytest

from tests.support import SHARED, needs_samples


@pytest.fixture
def team(machine):
    for name in ("main", "dev"):
        machine.run("tree", "init", "-w", machine.workspace(name), "--agent", name, "--team", "--yes")
    return machine


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_changes_without_opting_in(machine):
    folder = machine.workspace()
    (folder / "MEMORY.md").write_text("## [P2] A\nmarmalade\n")
    before = contents(folder)
    assert "memory/archive" in machine.run("tree", "init", "-w", folder, code=1).out
    for command in (
        ["tree", "scan"],
        ["tree", "cleanup"],
        ["tree", "sediment", "--content", "x"],
        ["issue", "create", "x"],
    ):
        assert "tree init" in machine.run(*command, "-w", folder, code=1).err
    assert (machine.found("marmalade"), contents(folder)) == ([], before)


def test_a_note_from_sediment_to_use(team):
    id = team.ask("tree", "sediment", "--agent", "main", "--content", "端口改成 8188", "--type", "rule")["id"]
    assert (team.found("端口"), team.ask("read", id)["messages"][0]["text"]) == ([id], "端口改成 8188")
    assert team.ask("tree", "use", id, "--agent", "main")["confidence"] == 0.81
    team.run("tree", "confirm", id, "--agent", "main")
    (note,) = team.ask("tree", "scan", "--agent", "main")["notes"]
    assert [note[key] for key in ("id", "priority", "ttl", "file", "confidence", "stage", "archived")] == [
        *(id, "P1", "90d", "MEMORY.md", 0.95, "green", False)
    ]
    later = date.today() + timedelta(days=190)
    assert team.ask("tree", "visualize", "--agent", "main", "--as-of", later)["notes"][0]["confidence"] == 0.55
    assert "◆ 0.55 P1 端口改成 8188" in team.run("tree", "visualize", "--all", "--as-of", later).out
    assert "past" in team.run("tree", "visualize", "--all", "--as-of", "2020-01-01", code=1).err
    team.run("tree", "stop", "--agent", "main")
    assert team.found("端口") == []
    team.run("tree", "init", "-w", team.workspace(), "--yes")
    assert team.search("端口")["hits"][0]["confidence"] == 0.98


def test_scopes(team):
    id = team.ask("tree", "sediment", "--agent", "dev", "--content", "-", stdin=b"The word is marmalade.")["id"]
    assert team.ask("tree", "search", "marmalade", "--agent", "main", "--scope", "self")["hits"] == []
    assert [hit["id"] for hit in team.ask("tree", "search", "marmalade", "--agent", "main")["hits"]] == [id]
    assert team.ask("tree", "use", id, "--agent", "main")["confidence"] == 0.81
    assert "No note" in team.run("tree", "use", id, "-w", team.workspace("stranger"), code=1).err
    assert "main, dev" in team.run("tree", "scan", "--agent", "nobody", code=1).err
    assert "already" in team.run("tree", "init", "-w", team.workspace("third"), "--agent", "dev", "--yes", code=1).err


def test_issues(team):
    assert [team.ask("issue", "create", f"By {name}", "--agent", name)["id"] for name in ("main", "dev")] == [1, 2]
    for refused in ([], ["--learnings", " "], ["--learnings", "x", "--skip-learnings"]):
        team.run("issue", "close", 1, "--agent", "main", *refused, code=1)
    team.run("issue", "close", 1, "--agent", "dev", "--learnings", "改用连续碰撞检测")
    team.run("issue", "close", 1, "--agent", "dev", "--skip-learnings", code=1)
    team.run("issue", "close", 9, "--agent", "dev", "--skip-learnings", code=1)
    assert [i["status"] for i in team.ask("issue", "list", "--agent", "main")["issues"]] == ["closed", "open"]
    team.run("issue", "close", 2, "--agent", "dev", "--skip-learnings")
    assert [(n["title"], n["priority"]) for n in team.ask("tree", "scan", "--all")["notes"]] == [("By main", "P1")]


@needs_samples
def test_the_sample_setup_is_adopted_with_every_note(machine, home):
    shutil.copytree(SHARED / "samples/memory-tree", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for folder in filter(lambda path: path.is_dir(), [home, *home.rglob("*")]):
        folder.chmod(0o755)
    before = contents(home)
    for _again in range(2):
        notes = machine.ask("tree", "init", "--config", home / "memory-like-a-tree.json", "--yes")["notes"]
        assert [(note["title"], note["confidence"], note["archived"]) for note in notes] == [
            *(("回复语言", 1, False), ("冰锥数值", 0.83, False), ("杂项", 0.7, False), ("旧的打包脚本", 0.2, True)),
            *(("Release checklist", 0.8, False), ("Staging port", 0.6, True), ("导出失败的原因", 0.75, False)),
            *(("2027-01-02 技术知识", 0.7, False), ("2027-01-02 技术知识", 0.6, False), ("2027-01-01", 0.63, False)),
        ]
        issues = machine.ask("issue", "list", "--agent", "default")["issues"]
        assert [(issue["id"], issue["status"]) for issue in issues] == [(1, "closed"), (2, "open")]
    assert machine.ask("tree", "search", "marmalade", "--agent", "default")["found"]
    assert machine.ask("tree", "restore", notes[3]["id"], "--agent", "default")["stage"] == "yellow"
    assert before.items() <= contents(home).items()


def test_adoption_takes_settings_and_what_only_the_archive_has(machine, home):
    (home / ".memory-like-a-tree/workspace").mkdir(parents=True)
    (data := home / "old data/archive").mkdir(parents=True)
    row = {"id": "main:Gone", "title": "Gone", "priority": "P2", "confidence": 0.1, "content_preview": "marmalade"}
    (data / "2026-01-01.jsonl").write_text(json.dumps(row) + "\n{torn")
    config = home / "config.json"
    config.write_text(json.dumps({"decay": {"rates": {"P2": "fast"}}}))
    assert "decayP2" in machine.run("tree", "init", "--config", config, "--yes", code=1).err
    config.write_text(json.dumps({"paths": {"data_dir": "~/old data"}, "decay": {"grace_period_days": 5}}))
    result = machine.ask("tree", "init", "--config", config, "--yes")
    assert [(n["title"], n["confidence"], n["archived"]) for n in result["notes"]] == [("Gone", 0.1, True)]
    assert len(result["problems"]) == 1
    restored = machine.ask("tree", "restore", result["notes"][0]["id"], "--agent", "default")
    assert restored["archiveOn"] == str(date.today() + timedelta(days=56))
    assert (home / ".memory-like-a-tree/workspace/MEMORY.md").read_text("utf-8") == "## [P2] Gone\n\nmarmalade\n"
