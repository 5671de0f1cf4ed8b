"""The first run."""

from app.views.page import Page


class WelcomePage(Page):
    pass
