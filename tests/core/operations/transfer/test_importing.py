"""Importing our own exports, and those of ChatGPT and Claude.ai."""

import codecs
import json
import shutil

import pytest

from tests.core.operations.transfer.machines import exported_without_paths, fill, switch_to_new_machine


def chatgpt_node(parent, role, text):
    message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}}
    return {"parent": parent, "message": message}


CHATGPT_CONVERSATION = {
    "id": "c1",
    "title": "冰锥",
    "current_node": "answer",
    "create_time": 1_700_000_000,
    "mapping": {
        "root": {"parent": None, "message": None},
        "question": chatgpt_node(parent="root", role="user", text="伤害？"),
        "old-answer": chatgpt_node(parent="question", role="assistant", text="edited away"),
        # The private-use characters enclose a citation.
        "answer": chatgpt_node(parent="question", role="assistant", text="42\ue200cite\ue202t\ue201"),
    },
}
CLAUDE_AI_CONVERSATION = {
    "uuid": "c2",
    "chat_messages": [{"uuid": "u", "sender": "human", "text": "bare", "created_at": "2026-01-01T00:00:00Z"}],
}


def write_chat_export(home, form):
    """Write an export with both conversations and one broken entry. Returns the paths to import, in this form."""
    folder = home / "导出"
    folder.mkdir()
    chatgpt_file = folder / "conversations-000.json"
    chatgpt_file.write_text(json.dumps([CHATGPT_CONVERSATION, 7]), encoding="utf-8-sig")
    claude_file = folder / "conversations-001.json"
    claude_file.write_text(json.dumps(CLAUDE_AI_CONVERSATION, indent=1))
    (folder / "user.json").write_text("{}")
    if form == "json":
        return [chatgpt_file, claude_file]
    if form == "zip":
        return [shutil.make_archive(str(folder), "zip", root_dir=home, base_dir=folder.name)]
    return [folder]


def test_our_export_imports_as_the_same_memory(machine, monkeypatch):
    fill(machine)
    rows = exported_without_paths(machine)
    file = machine.home / "all.jsonl"
    machine.run("export", "--all", "--out", file)
    # The file is saved again as an editor on Windows would save it.
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))

    other = switch_to_new_machine(machine, monkeypatch)
    assert other.ask("import", file, "-w", other.workspace("x"))["messages"] == 7
    assert other.ask("import", file, "-w", other.workspace("x"))["messages"] == 0
    assert exported_without_paths(other) == rows


@pytest.mark.parametrize("form", ["json", "zip", "folder"])
def test_chat_exports_in_each_form(machine, form):
    paths = write_chat_export(machine.home, form)
    reports = [machine.ask("import", path, "-w", machine.workspace()) for path in paths]
    assert "conversation 2" in reports[0]["problems"][0]["reason"]
    assert [(row["host"], row["text"]) for row in machine.exported()] == [
        ("chatgpt", "伤害？"),
        ("chatgpt", "42"),
        ("claude-ai", "bare"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        pytest.param("a.json", b'{"hello": 1}', "Expected ChatGPT", id="other-json"),
        pytest.param("a.txt", b"hello", "Expected ChatGPT", id="text"),
        pytest.param("a.json", b"", "Expected ChatGPT", id="empty"),
        pytest.param("a.json", json.dumps([CHATGPT_CONVERSATION] * 2).encode()[:-40], "damaged", id="cut"),
        pytest.param("a.json", json.dumps([CHATGPT_CONVERSATION]).encode("utf-16"), "UTF-8", id="utf-16"),
        pytest.param("a.zip", b"PK\x03\x04 cut", "damaged", id="cut-zip"),
        pytest.param("a.json", b"[" * 200_000, "damaged", id="nested"),
    ],
)
def test_a_bad_export_changes_nothing(machine, name, data, cause):
    (machine.home / name).write_bytes(data)
    error = machine.run("import", name, "-w", machine.workspace(), code=1).err
    assert cause in error
    assert error.count("\n") == 1
    assert list(machine.workspace().iterdir()) == []
