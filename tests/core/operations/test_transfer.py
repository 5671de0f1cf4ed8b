import json
import shutil
import zipfile

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from app.core.operations.memory import Memory
from app.core.operations.reading import resume_command
from app.core.operations.transfer.export import file_name
from tests.support import ClaudeLog, Machine, remove_folder, use_home

CHATGPT = [
    {
        "id": "c1",
        "title": "冰锥",
        "current_node": "b",
        "create_time": 1_700_000_000,
        "mapping": {
            "root": {"parent": None, "message": None},
            "a": {
                "parent": "root",
                "message": {"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["伤害？"]}},
            },
            "x": {
                "parent": "a",
                "message": {
                    "author": {"role": "assistant"},
                    "content": {"content_type": "text", "parts": ["edited away"]},
                },
            },
            "b": {
                "parent": "a",
                "message": {
                    "author": {"role": "assistant"},
                    "content": {"content_type": "text", "parts": ["42\ue200cite\ue202t\ue201"]},
                },
            },
        },
    }
]
CLAUDE_AI = {
    "uuid": "c2",
    "chat_messages": [{"uuid": "u", "sender": "human", "text": "bare", "created_at": "2026-01-01T00:00:00Z"}],
}


def without_places(rows):
    return [{key: value for key, value in row.items() if key != "workspace"} for row in rows]


@pytest.fixture
def filled(machine):
    log = machine.talk("zebra\u2028one", id="a")
    machine.run("sync")
    machine.run("checkpoint", "-w", machine.workspace())
    log.turn("zebra two", "OK.")
    ClaudeLog(machine, machine.workspace()).turn("from another host")
    machine.run("pin", "pinned", "--tag", "t", "-w", machine.workspace())
    return machine


@pytest.fixture
def new_machine(tmp_path, monkeypatch):
    def switch():
        (folder := tmp_path.resolve() / "new home").mkdir()
        use_home(monkeypatch, folder)
        return Machine(folder)

    return switch


def test_our_export_imports_as_the_same_memory(filled, new_machine):
    rows = filled.exported()
    file = filled.home / "all.jsonl"
    filled.run("export", "--all", "--out", file)
    other = new_machine()
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert [other.ask("import", file, "-w", other.workspace("x"))["messages"] for _ in range(2)] == [7, 0]
    assert without_places(other.exported()) == without_places(rows)


@pytest.mark.parametrize("form", ["json", "zip", "folder"])
def test_chat_exports_in_each_form(machine, form):
    (folder := machine.home / "导出").mkdir()
    (folder / "conversations-000.json").write_text(json.dumps([*CHATGPT, 7]), encoding="utf-8-sig")
    (folder / "conversations-001.json").write_text(json.dumps(CLAUDE_AI, indent=1))
    (folder / "user.json").write_text("{}")
    paths = {
        "json": sorted(folder.glob("conv*")),
        "zip": [shutil.make_archive(str(folder), "zip", machine.home, "导出")],
    }
    reports = [machine.ask("import", path, "-w", machine.workspace()) for path in paths.get(form, [folder])]
    assert "conversation 2" in reports[0]["problems"][0]["reason"]
    assert [(row["host"], row["text"]) for row in machine.exported()] == [
        ("chatgpt", "伤害？"),
        ("chatgpt", "42"),
        ("claude-ai", "bare"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b'{"hello": 1}', "Expected ChatGPT"),
        ("a.txt", b"hello", "Expected ChatGPT"),
        ("a.json", b"", "Expected ChatGPT"),
        ("a.json", json.dumps(CHATGPT * 2).encode()[:-40], "damaged"),
        ("a.json", json.dumps(CHATGPT).encode("utf-16"), "UTF-8"),
        ("a.zip", b"PK\x03\x04 cut", "damaged"),
        ("a.json", b"[" * 200_000, "damaged"),
    ],
    ids=["other-json", "text", "empty", "cut", "utf-16", "cut-zip", "nested"],
)
def test_a_bad_export_changes_nothing(machine, name, data, cause):
    (machine.home / name).write_bytes(data)
    error = machine.run("import", name, "-w", machine.workspace(), code=1).err
    assert (cause in error, error.count("\n"), list(machine.workspace().iterdir())) == (True, 1, [])


def test_markdown_is_a_file_per_session_in_which_text_stays_text(machine):
    log = machine.talk("<img src=x> ![a](http://x/y.png) `List<T>`\n```py\nif a<b: pass", "after the open fence")
    log.event("session/title", title='../../CON: "a" [[b]]\n---')
    machine.talk("second")
    machine.run("sync")
    machine.run("export", "--all", "--format", "markdown", "--out", machine.home / "vault")
    paths = sorted((machine.home / "vault").rglob("*.md"))
    assert [path.parent.name for path in paths] == ["main", "main"]
    _before, facts, body = next(p for p in paths if "CON" in p.name).read_text("utf-8").split("---\n", 2)
    assert YAML(typ="safe").load(facts)["title"] == '../../CON: "a" [[b]] ---'
    html = MarkdownIt().render(body)
    assert "<img" not in html
    assert all(
        part in html for part in ("<code>List&lt;T&gt;</code>", "if a&lt;b: pass", "<p>after the open fence</p>")
    )


@pytest.mark.parametrize(
    ("text", "name"), [("nul.txt", "_nul.txt"), ("a/b\\c:d. ", "a b c d"), ("..", "_"), ("长" * 99, "长" * 40)]
)
def test_file_names_are_safe_on_windows(text, name):
    assert file_name(text) == name


@pytest.mark.parametrize("place", ["same place in the new home", "nowhere", "mapped"])
def test_a_backup_restores_on_another_machine(filled, new_machine, place):
    filled.talk("giraffe", workspace="linked")
    filled.talk("hushed", workspace="muted")
    filled.run("brain", "link", filled.workspace("linked"), "-w", filled.workspace(), "--yes")
    filled.run("mute", "-w", filled.workspace("muted"))
    filled.run("config", "theme", "dark")
    rows = filled.exported()
    file = filled.home.parent / "backup.zip"
    old = filled.workspace()
    filled.run("backup", file)
    remove_folder(filled.home)

    other = new_machine()
    main = {"nowhere": lambda: old, "mapped": lambda: other.workspace("elsewhere")}.get(place, other.workspace)()
    mapping = ["--map", old, main] if place == "mapped" else []
    assert "--yes" in other.run("restore", file, *mapping, code=1).err
    assert other.exported() == []
    for _twice in range(2):
        other.run("restore", file, *mapping, "--yes")
        assert without_places(other.exported()) == without_places(rows)
    assert other.ask("search", "giraffe", "-w", main)["found"]
    assert not other.ask("search", "hushed", "--all")["found"]
    assert (other.ask("config", "theme"), filled.home.exists()) == ({"theme": "dark"}, False)


def test_restoring_overwrites_nothing_newer(filled):
    log = filled.talk("growing", id="growing")
    filled.run("backup", file := filled.home / "backup.zip")
    log.turn("newer", "OK.")
    filled.run("mute", "-w", filled.workspace())
    rows = filled.exported()
    filled.run("restore", file, "--yes")
    assert (filled.exported(), filled.search("zebra")["reason"]) == (rows, "muted")


def test_a_session_cut_differently_in_the_backup_is_stored_once(filled):
    texts = filled.texts()
    filled.run("backup", file := filled.home / "backup.zip")
    for folder in (".local", ".cache", "work/main/.memory-calendar"):
        remove_folder(filled.home / folder)
    filled.run("sync")  # without the manual checkpoint, the session is one pack
    filled.run("restore", file, "--yes")
    assert filled.texts() == texts


@pytest.mark.parametrize("harm", ["cut", "escape", "bad-pack", "other-zip"])
def test_a_damaged_backup_changes_nothing(filled, new_machine, harm):
    filled.run("backup", file := filled.home / "backup.zip")
    with zipfile.ZipFile(file, "w" if harm == "other-zip" else "a") as archive:
        brain = next((name.split("/pins")[0] for name in archive.namelist() if "/pins/" in name), "")
        name = {"escape": "../../../evil", "bad-pack": f"packs/2026-01/pk-{'0' * 14}.json.zst"}.get(harm)
        if name:
            archive.writestr(f"{brain}/{name}", "x")
    if harm == "cut":
        file.write_bytes(file.read_bytes()[:-99])
    other = new_machine()
    assert "damaged or not" in other.run("restore", file, "--yes", code=1).err
    assert list(other.home.iterdir()) == []


def test_the_resume_command_is_quoted_for_the_shell(filled):
    filled.run("sync")
    with Memory() as memory:
        assert (
            resume_command(memory, "claude-code", "claude-1")
            == f"cd '{filled.workspace()}' && claude --resume claude-1"
        )
        assert resume_command(memory, "dsh", "a") is None


def test_restoring_writes_nothing_into_another_home(filled, new_machine):
    filled.run("backup", file := filled.home.parent / "backup.zip")
    texts = filled.texts()
    before = set(filled.home.rglob("*"))
    other = new_machine()
    other.run("restore", file, "--yes")
    assert (other.texts(), set(filled.home.rglob("*"))) == (texts, before)
