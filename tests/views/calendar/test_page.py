"""Tests of the Calendar page."""

from datetime import date, timedelta

import pytest
from PySide6.QtCore import QPoint

from app.models.calendar import CalendarPeriod
from tests.support import time_of

MONDAY = date(2025, 3, 10)


def titles(page):
    return [row.card.title for row in page.model.rows]


@pytest.fixture
def march(ui, machine):
    """The Calendar page, showing a month with packs on Monday, Wednesday and the Monday after."""
    machine.talk("monday #docker", start=time_of(MONDAY, hour=12))
    machine.talk("wednesday #nginx #docker", start=time_of(MONDAY + timedelta(days=2), hour=12))
    machine.talk("later #redis", start=time_of(MONDAY + timedelta(days=7), hour=12))
    machine.talk("recent #vue")
    machine.run("sync")
    page = ui.open().page
    page.year.strip.chosen.emit(CalendarPeriod(MONDAY, "month"))
    ui.settle()
    return page


def click_day(ui, view, day):
    ui.click(view, view.cell(day).center().toPoint())


def test_the_newest_pack_is_open_and_a_click_opens_another(ui, window):
    page = window.page
    assert len(titles(page)) == 3
    assert "nginx" in page.reader.title.text()
    ui.click_row(page.list, 2)
    assert page.reader.title.text() == "ComfyUI 部署在哪个端口？"


def test_a_day_a_week_and_a_month_each_show_their_packs_and_tags(ui, march):
    assert march.year.header.title.text() == "2025"
    assert march.year.header.subtitle.text() == "3 packs · 3 active days"
    assert len(titles(march)) == 3
    click_day(ui, march.grid, MONDAY)
    assert titles(march) == ["monday #docker"]
    assert "nginx" not in march.tags.chips
    ui.click("Week")
    assert len(titles(march)) == 2
    assert march.tags.chips["docker"].detail == "2"
    ui.click("Month")
    assert "redis" in march.tags.chips
    ui.click("Today")
    assert titles(march)[0] == "recent #vue"
    assert march.year.strip.last == ui.clock.today()


def test_the_heat_strip_chooses_a_day_or_a_month(ui, march):
    click_day(ui, march.year.strip, MONDAY + timedelta(days=2))
    assert titles(march) == ["wednesday #nginx #docker"]
    first_of_june = march.year.strip.cell(date(2025, 6, 1))
    june_label = QPoint(int(first_of_june.x()) + 6, 8)
    ui.click(march.year.strip, june_label)
    assert march.filter.period == CalendarPeriod(date(2025, 6, 1), "month")
    assert "No packs here" in ui.text()
    ui.click("Show recent packs")
    assert len(titles(march)) == 4


def test_tags_filter_together_and_come_off_again(ui, march):
    ui.click(march.tags.chips["docker"])
    assert len(titles(march)) == 2
    ui.click(march.tags.chips["nginx"])
    assert titles(march) == ["wednesday #nginx #docker"]
    ui.click(march.chips.widgets[-1])
    assert len(titles(march)) == 2
    ui.press("Esc")
    assert len(titles(march)) == 4


def test_the_keyboard_leads_from_day_to_pack_to_reader(ui, march):
    march.grid.setFocus()
    ui.press("Right", "Right")
    assert titles(march) == ["wednesday #nginx #docker"]
    ui.press("Down", "Left", "Left", "Return")
    assert titles(march) == ["later #redis"]
    assert march.list.hasFocus()
    ui.press("Return")
    assert march.reader.view.hasFocus()
    march.grid.setFocus()
    ui.press("PgUp")
    assert march.current_day == date(2025, 2, 17)


def test_more_packs_come_when_scrolling_nears_the_end(ui, store, monkeypatch):
    monkeypatch.setattr("app.views.calendar.page.PACK_BATCH_SIZE", 8)
    for number in range(12):
        store.talk(f"topic {number}", days_ago=5 + number)
    store.run("sync")
    page = ui.open().page
    assert len(titles(page)) == 8
    ui.press("End")
    assert len(titles(page)) == 16


def test_new_turns_appear_and_the_place_is_kept(ui, store):
    for number in range(12):
        store.talk(f"topic {number}", days_ago=5 + number)
    long_answer = "\n\n".join(["A long answer."] * 60)
    session = store.talk("first question", long_answer, days_ago=0)
    store.run("sync")
    page = ui.open(recording=True).page
    view = page.reader.view
    view.verticalScrollBar().setValue(300)
    answer_bottom = view.transcript_layout.entry_rect(1).bottom() - view.top
    session.turn("second question", "Second answer.")
    ui.wait(lambda: len(view.entries) == 4)
    assert view.transcript_layout.entry_rect(1).bottom() - view.top == answer_bottom

    ui.click_row(page.list, 10)
    chosen_id = page.list.current().card.id
    row_rect = page.list.visualRect(page.list.currentIndex())
    store.talk("a new session", days_ago=0)
    ui.wait(lambda: titles(page)[0] == "a new session")
    assert page.list.current().card.id == chosen_id
    assert page.reader.item_id == chosen_id
    assert page.list.visualRect(page.list.currentIndex()) == row_rect
