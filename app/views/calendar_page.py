"""The calendar page."""

from app.views.page import Page


class CalendarPage(Page):
    pass
