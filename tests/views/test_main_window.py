from functools import partial

from app.core.status import status
from app.models.theme import theme


def test_the_switch_mutes_the_workspace(ui, window, store):
    ui.click("Memory here")
    assert [w["muted"] for w in store.ask("status")["workspaces"]] == [True, False]
    assert "Muted" in window.status_bar.label.text()
    ui.press("Ctrl+Shift+M")
    assert not window.state.current.muted


def test_the_workspace_is_chosen_by_typing_and_remembered(ui, window, store):
    ui.press("Ctrl+P")
    ui.type("oth")
    ui.press("Return")
    assert window.state.current.name == "other"
    assert ui.open().state.current.name == "other"


def test_theme_and_language_change_at_once(ui, window):
    window.state.change_settings(theme="dark", language="zh")
    ui.settle()
    assert theme().dark
    assert window.windowTitle() == "记忆日历"


def test_the_notice_undoes(ui, window):
    undone = []
    window.notify("Deleted", "Undo", lambda: undone.append(True))
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert undone == [True]


def test_question_mark_lists_the_keys(ui, window):
    ui.type("?")
    assert "Switch workspace" in ui.answer(yes=False)


def test_process(ui, window, store):
    got = []
    window.state.bridge.in_process(window, partial(status), got.append)
    ui.settle()
    assert len(got[0].workspaces) == 2
    window.state.recording.start()
    store.talk("new", days_ago=0)
    ui.wait(lambda: window.state.current.packs == 4)
