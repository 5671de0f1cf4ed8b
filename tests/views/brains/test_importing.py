"""Importing a web service's export in the window."""

from tests.core.hosts.exports.chats import deepseek_node, write_export
from tests.views.gestures import pick_path


def test_a_deepseek_export_is_imported_and_shown_under_its_name(ui, store):
    mapping = {
        "root": {"parent": None, "message": None},
        "1": deepseek_node("root", 1, REQUEST="How long does oolong steep?"),
        "2": deepseek_node("1", 2, RESPONSE="Three minutes."),
    }
    export = write_export(store, {"id": "d1", "title": "Tea", "mapping": mapping})
    window = ui.open("brains", workspace=store.workspace())
    ui.click("Import…")
    ui.choose("A zip or JSON file…")
    pick_path(ui, export)
    assert "Imported 2 messages from 1 session." in ui.text()

    window.search("oolong")
    ui.settle()
    assert "· DeepSeek ·" in ui.text()
