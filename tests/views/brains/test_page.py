"""The Brains page and its dialogs."""

import json
import shutil
import subprocess

import pytest
from PySide6.QtWidgets import QApplication

from tests.support import remove_folder
from tests.views.gestures import brains_of, details, pick_path


@pytest.fixture
def page(ui, store):
    return ui.open("brains", store.workspace()).page


def listed(page):
    """Return the name and the link label of each brain in the list."""
    return [(row.brain.name, row.link_label) for row in page.list.brains.rows]


def test_it_shows_what_the_workspace_reads_and_links_by_key_and_by_chip(ui, store, page):
    assert listed(page) == [("main", "own"), ("other", "")]
    assert "3\nSessions\n3\nPacks\n6\nMessages" in ui.text(page.pane)
    ui.press("Down", "Space")
    ui.answer()
    assert listed(page) == [("main", "own"), ("other", "read-only")]
    ui.click("Unlink main")
    assert "main will no longer read other" in ui.answer()
    assert brains_of(store, "main") == ["main"]


def test_mute_rename_and_raw_archive(ui, store, page):
    ui.click("Raw archive")
    ui.activate()
    ui.click("Remember and search")
    ui.press("F2")
    ui.type("主项目")
    ui.press("Return")
    workspace = store.ask("status")["workspaces"][0]
    assert workspace["muted"] is True
    assert workspace["name"] == "主项目"
    assert page.list.brains.rows[0].brain.name == "主项目"

    # With the host's logs gone, only the raw archive can expand a pack.
    remove_folder(store.home / ".dsh")
    ui.click("Remember and search")
    pack = store.search("nginx")["hits"][0]["packageId"]
    assert store.ask("expand", pack, "-w", store.workspace())["source"] == "archive"


def test_a_new_brain_is_linked_to_every_workspace_in_one_step(ui, store, page):
    ui.press("Ctrl+N", "Ctrl+A")
    ui.type("通用经验")
    assert f"will be able to read the brain of {store.home / '通用经验'}" in ui.answer()
    assert brains_of(store, "main") == ["main", "通用经验"]
    assert brains_of(store, "other") == ["other", "通用经验"]
    assert page.pane.path == str(store.home / "通用经验")


def test_link_all_does_not_recreate_a_deleted_workspace(ui, store):
    deleted = store.workspace("other")
    remove_folder(deleted)
    ui.open("brains", deleted)
    ui.click("Link all")
    ui.answer()
    assert brains_of(store, "main") == ["main", "other"]
    assert not deleted.exists()


def test_the_old_plugins_links_are_kept_or_declined(ui, store):
    roots = [{"id": name, "root": str(store.workspace(name) / ".memory-calendar")} for name in ("other", "third")]
    settings = {"brains": roots, "workspaces": {str(store.workspace()): {"linked": ["other", "third"]}}}
    meta = store.workspace() / ".memory-calendar/meta"
    meta.mkdir(parents=True)
    (meta / "brains.json").write_text(json.dumps(settings))
    store.run("sync")

    page = ui.open("brains", store.workspace()).page
    assert page.list.current().needs_attention
    assert brains_of(store, "main") == ["main"]
    ui.click("Keep the link")
    ui.click("Decline")
    assert brains_of(store, "main") == ["main", "other"]
    assert "old plugin" not in ui.text()
    assert not page.list.current().needs_attention


def test_a_brain_that_git_tracks_waits_to_be_accepted(ui, brains_in_projects, store):
    clone = store.workspace("clone")
    shutil.copytree(store.workspace("other") / ".memory-calendar", clone / ".memory-calendar")
    subprocess.run(["git", "init", "-q"], cwd=clone, check=True)
    subprocess.run(["git", "add", "-f", "."], cwd=clone, check=True)
    assert not store.found("冰锥", workspace="clone")

    ui.open("brains", clone)
    assert "A brain came with this project" in ui.text()
    ui.click("Accept…")
    assert "will recall whatever the brain in that folder holds" in ui.answer()
    assert store.found("冰锥", workspace="clone")
    assert "came with" not in ui.text()


def test_a_vanished_brain_is_restored_or_forgotten(ui, brains_in_projects, store):
    for name in ("main", "other"):
        remove_folder(store.workspace(name) / ".memory-calendar")
    ui.open("brains", store.workspace())
    ui.click("Restore…")
    assert "put back from its safety copy" in ui.answer()
    assert list(store.workspace().glob(".memory-calendar/packs/**/*.zst"))

    ui.press("Down")
    ui.click("Forget it…")
    assert "2 messages" in details(ui)
    ui.answer()
    assert not store.files_holding("冰锥")
    assert store.found("nginx")
    assert "vanished" not in ui.text()


def test_export_and_import(ui, store, page, tmp_path):
    def export(menu_item, path):
        ui.click("Export…")
        ui.choose(menu_item)
        pick_path(ui, path)
        ui.activate()

    def import_file(path):
        ui.click("Import…")
        ui.choose("A zip or JSON file…")
        pick_path(ui, path)

    export("Markdown, a file for each session…", tmp_path)
    export("JSON lines, to import again…", tmp_path / "all.jsonl")
    assert len(list(tmp_path.glob("main/*.md"))) == 3

    (tmp_path / "wrong.json").write_text('{"no": "export"}')
    ui.press("Down")
    import_file(tmp_path / "wrong.json")
    assert "ChatGPT" in ui.window.notice.label.text()
    import_file(tmp_path / "all.jsonl")
    assert "Imported 6 messages from 3 sessions." in ui.window.notice.label.text()
    assert store.found("nginx", workspace="other")


def test_forgetting_text_shows_what_goes_and_enter_does_not_agree(ui, store, page):
    def ask_to_forget_the_port():
        ui.click("Forget text…")
        ui.type("8190")
        ui.press("Return")
        assert "1 message" in details(ui)
        assert "Left alone" in details(ui)

    ask_to_forget_the_port()
    ui.press("Return")
    assert not QApplication.activeModalWidget()
    assert any("8190" in text for text in store.texts())

    ask_to_forget_the_port()
    ui.answer()
    assert not QApplication.activeModalWidget()
    assert not any("8190" in text for text in store.texts())


def test_with_no_brains_it_says_where_they_come_from(ui):
    ui.open("brains")
    assert "No brains yet" in ui.text()
