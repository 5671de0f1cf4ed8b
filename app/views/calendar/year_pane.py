"""The top of the Calendar page: a year's heat map under its title and totals."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtWidgets import QWidget

from app.core.i18n import _, ngettext
from app.models.calendar import CalendarPeriod
from app.models.style.theme import PADDING
from app.models.wording import join_with_dots, packs_text
from app.views.calendar.heat_scale import HeatLegend
from app.views.calendar.heat_strip import HeatStrip
from app.views.widgets.buttons import Button
from app.views.widgets.layouts import column, row
from app.views.widgets.panels import PageHeader


class YearPane(QWidget):
    """The heat strip, with a header that has its legend and buttons for the previous and the next year."""

    def __init__(self, today: date, move_by_months: Callable[[int], None]) -> None:
        super().__init__()
        self.strip = HeatStrip(today)
        self.legend = HeatLegend()
        earlier = Button(icon="caret-left", kind="ghost", on_click=partial(move_by_months, -12), tip=_("Previous year"))
        later = Button(icon="caret-right", kind="ghost", on_click=partial(move_by_months, 12), tip=_("Next year"))
        self.header = PageHeader("", self.legend, 4, row(earlier, later, spacing=0))
        self.header.setFixedHeight(58)
        column(self.header, row(self.strip, margins=(PADDING, 0, PADDING, 16)), spacing=0, on=self)

    def show_days(self, counts: dict[date, int], today: date, current_day: date, period: CalendarPeriod | None) -> None:
        """Show a year that includes `current_day`, and total its packs."""
        self.strip.show_days(counts, today, current_day, period)
        last = self.strip.last
        if last == date(last.year, 12, 31):
            title = str(last.year)
            first = date(last.year, 1, 1)
        else:
            title = _("Past year")
            first = self.strip.first
        shown_counts = [count for day, count in counts.items() if first <= day <= last]
        days = len(shown_counts)
        active_days = ngettext("{count} active day", "{count} active days", days).format(count=days)
        self.header.title.setText(title)
        self.header.subtitle.setText(join_with_dots(packs_text(sum(shown_counts)), active_days))
