"""Solving problems in the window, where their remedies name commands."""

import json

import pytest
import zstandard

from app.core.system.folders import BRAIN_FOLDER, Folders
from tests.support import compressed, remove_folder

# In two parts, so that no scanner takes it for a real one.
SECRET = "ghp_" + "q8Zr2LmX9vTb4NcW7yHs5KdE3aPu6FgJ1oRi"


def stored_packs():
    return sorted(Folders.of_user().data.glob("brains/*/packs/*/*"))


@pytest.fixture
def old_secret(machine):
    """A pack that holds a secret which older rules missed, and whose log is gone."""
    log = machine.talk("Push with PLACEHOLDER today")
    machine.run("sync")
    log.path.unlink()
    (path,) = stored_packs()
    pack = json.loads(zstandard.decompress(path.read_bytes()))
    for message in pack["messages"]:
        message["text"] = message["text"].replace("PLACEHOLDER", SECRET)
        del message["redaction"]
    path.write_bytes(compressed(json.dumps(pack).encode()))
    assert len(machine.ask("sync")["problems"]) == 1


def review_secrets(ui):
    ui.click("1 problem")
    ui.click("Review them…")
    assert ui.dialog().list.current().text.startswith("Push with [REDACTED:")


def test_old_secrets_are_listed_and_redacted_but_not_by_enter(ui, machine, old_secret):
    window = ui.open()
    review_secrets(ui)
    ui.press("Return")
    assert SECRET in machine.texts()[0]

    review_secrets(ui)
    ui.answer()
    assert not machine.files_holding(SECRET)
    assert not window.status_bar.problems_button.isVisible()


def test_old_secrets_can_be_read_and_kept(ui, machine, old_secret):
    window = ui.open()
    review_secrets(ui)
    ui.click("See how the selected line reads now")
    assert SECRET in window.page_area.sheet.reader.view.entries[0].text

    review_secrets(ui)
    ui.click("Keep them, and stop asking")
    assert SECRET in machine.texts()[0]
    assert not window.status_bar.problems_button.isVisible()


@pytest.mark.parametrize(("language", "caption"), [("en", "Decide on the Brains page"), ("zh", "到“大脑”页处理")])
def test_a_problem_with_a_brain_leads_to_its_banner(ui, brains_in_projects, store, language, caption):
    store.run("config", "language", language)
    remove_folder(store.workspace("other") / BRAIN_FOLDER)
    window = ui.open(workspace=store.workspace())
    ui.click(window.status_bar.problems_button)
    ui.click(caption)
    assert window.page_name == "brains"
    assert window.page.pane.path == str(store.workspace("other"))


def test_a_damaged_file_is_repaired_from_the_status_bar(ui, store):
    stored_packs()[0].write_bytes(b"damaged")
    store.run("sync")
    window = ui.open()
    ui.click("1 problem")
    ui.click("Repair")
    assert window.notice.label.text() == "All is well."
    assert not window.status_bar.problems_button.isVisible()


def test_a_lost_connection_leads_to_the_agents(ui, store):
    store.run("connect", "claude-code", "--yes")
    config_file = store.home / ".claude.json"
    config = json.loads(config_file.read_bytes())
    config["mcpServers"]["memory-calendar"]["command"] = str(store.home / "gone/memory-calendar")
    config_file.write_text(json.dumps(config))
    ui.open("settings").page.list.select("storage")
    ui.click("Check now")
    ui.click("Connect an agent…")
    assert "Needs connecting again" in ui.text()
