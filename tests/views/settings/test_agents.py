"""Choosing in the settings which hosts are recorded."""

from app.core.hosts import HOSTS
from tests.support import ClaudeLog
from tests.views.gestures import details
from tests.views.settings.test_page import open_section


def visible_hosts(section):
    """Return the ids of the hosts whose rows show, from top to bottom."""
    rows = {host: row for host, row in section.hosts.items() if row.isVisible()}
    return sorted(rows, key=lambda host: rows[host].mapTo(section, rows[host].rect().topLeft()).y())


def test_hosts_that_are_here_come_first_and_the_others_are_folded(ui, machine, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ClaudeLog(machine, machine.workspace()).turn("hello")
    section = open_section(ui, "agents")
    assert visible_hosts(section) == ["claude-code"]
    ui.click(f"Show {len(HOSTS) - 1} other hosts")
    assert visible_hosts(section)[0] == "claude-code"
    assert set(visible_hosts(section)) == set(HOSTS)


def test_turning_a_host_off_is_immediate_and_turning_it_on_asks(ui, store):
    switch = open_section(ui, "agents").hosts["dsh"].switch
    assert switch.isChecked()
    ui.click("Record DSH")
    store.talk("said while it was off")
    assert store.ask("sync")["messages"] == 0

    ui.click("Record DSH")
    assert "while it was turned off" in ui.answer(yes=False)
    assert not switch.isChecked()
    ui.click("Record DSH")
    ui.answer()
    assert switch.isChecked()
    assert "said while it was off" in store.texts()


def test_a_new_host_is_off_and_both_its_switch_and_connecting_show_its_workspaces(ui, store):
    store.run("config", "hosts", '{"dsh": true}')
    ClaudeLog(store, store.workspace("new")).turn("hello")
    switch = open_section(ui, "agents").hosts["claude-code"].switch
    assert not switch.isChecked()

    ui.click("Connect DSH")
    assert str(store.workspace("new")) in details(ui)
    assert "Conversations in Claude Code will be recorded" in ui.answer(yes=False)

    ui.click("Record Claude Code")
    assert str(store.workspace("new")) in details(ui)
    ui.answer()
    assert switch.isChecked()


def test_a_host_can_be_turned_off_before_recording_starts(ui, machine):
    machine.talk("Hello")
    open_section(ui, "agents")
    assert "Nothing is stored until you say yes." in ui.text()
    ui.click("Record DSH")
    assert machine.ask("sync")["messages"] == 0
