"""The results of the search field, and the reader."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.core import limits
from app.core.i18n import N_, _, ngettext
from app.core.recall.options import SearchOptions
from app.core.recall.search import search
from app.core.results import Hit, SearchResult
from app.models.list_model import ListModel
from app.models.state import Scope
from app.models.style.theme import CONTROL, PADDING
from app.models.wording import brains_text, packs_text, range_text
from app.views.common.page import Page, Shell
from app.views.reader.panel import HEADER_HEIGHT, READER_KEYS, Reader
from app.views.search.hit_list import HitDelegate, hit_key
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import IconLabel, Label, tooltip
from app.views.widgets.layouts import Divider, Flow, boxed, column, row
from app.views.widgets.lists import ListView
from app.views.widgets.panels import EmptyState, Footer, PageHeader
from app.views.widgets.segmented import Segmented

FIRST_HITS = {1: 5, 2: 10, 3: 20}
"""By intensity. A window has room for more than an agent is given."""
MORE_HITS = 30
NORMAL = 2
CAREFUL = 3
ROOMY_WIDTH = 520


class SearchPage(Page):
    keys = (
        ("↓", N_("From the field to the results")),
        ("Enter", N_("Submit the search, or read the result")),
        ("F3, Shift+F3", N_("Next or previous match")),
        *READER_KEYS,
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.query = ""
        self._intensity = NORMAL
        self._extra = 0
        self.result = SearchResult(found=False, intensity=NORMAL)
        self._answered: object = None
        self.model = ListModel[Hit](self, hit_key, lambda hit: f"{hit.title}. {hit.snippet}")
        self.list = ListView(_("Results"), self.model)
        HitDelegate(self.list, self.model, self.state)
        self.list.current_changed.connect(self._read)
        self.list.opened.connect(lambda: self.reader.setFocus(Qt.FocusReason.TabFocusReason))
        self._everywhere = Button(_("Search all workspaces"), on_click=self._search_everywhere)
        self._unmute = Button(_("Turn memory on"), on_click=lambda: self.state.set_muted(self.state.scope.path, False))
        self.empty = EmptyState("magnifying-glass", "", "", self._everywhere, self._unmute)
        self._stack = QStackedWidget()
        self._stack.addWidget(boxed(column(self.list, margins=(0, 8, 0, 0))))
        self._stack.addWidget(self.empty)
        self._results = boxed(column(self._header(), Divider(), (self._stack, 1), self._footer(), spacing=0))
        self.reader: Reader = Reader(shell)
        self.reader.bind_keys(self, whole_window=True)  # the focus stays in the search field
        self.reader.tag_chosen.connect(shell.search)
        row(self._results, Divider(vertical=True), (self.reader, 1), spacing=0, on=self)
        self.setFocusProxy(self.list)

    def ask(self, query: str, submitted: bool) -> None:
        """Only a submitted search strengthens the notes that it hits."""
        self._extra = self._extra if query == self.query else 0
        self.query = query
        self._search(submitted)

    def refresh(self) -> None:
        if self.query:
            self._search(submitted=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._results.setFixedWidth(width := min(max(self.width() * 559 // 1198, 420), 760))
        self._intensity_label.setVisible(width >= ROOMY_WIDTH)
        self.header.subtitle.setVisible(width >= ROOMY_WIDTH)

    def _header(self) -> QWidget:
        self._intensity_label = Label(_("Intensity"), CONTROL, "muted")
        self.intensity = Segmented(_("Intensity"), {1: _("Brief"), NORMAL: _("Normal"), CAREFUL: _("Careful")}, NORMAL)
        self.intensity.chosen.connect(self._choose_intensity)
        self.header = PageHeader("", self._intensity_label, self.intensity)
        self.chips = Flow(lines=1)
        self.where = Segmented(_("Search in"), {"here": _("This workspace"), "all": _("All")})
        self.where.chosen.connect(self.refresh)
        understood = row((self.chips, 1), self.where, margins=(PADDING - 1, 5, PADDING, 20))
        header = boxed(column(self.header, (understood, 1), spacing=0))
        header.setFixedHeight(HEADER_HEIGHT)
        return header

    def _footer(self) -> Footer:
        self._hint_icon = IconLabel("info", size=14)
        self.hint = Label(size=CONTROL, tone="muted")
        self._any_date = Button(_("Any date"), on_click=self._drop_dates)
        self._more = Button(_("More results"), on_click=self._show_more)
        return Footer(self._hint_icon, (self.hint, 1), self._any_date, self._more)

    @property
    def _scope(self) -> Scope:
        return self.state.scope if self.where.value == "here" else Scope()

    @property
    def _limit(self) -> int:
        return min(FIRST_HITS[self._intensity] + self._extra, limits.HITS)

    def _search(self, submitted: bool) -> None:
        query = self.query
        scope = self._scope
        intensity = None if self._intensity == NORMAL else self._intensity  # words like "carefully" may raise it
        options = SearchOptions(intensity=intensity, limit=self._limit, submitted=submitted)
        self.bridge.read(
            self,
            lambda memory: search(memory, scope.workspace(memory), query, options),
            lambda result: self._show(result, (query, scope, intensity)),
            key="search",
        )

    def _choose_intensity(self, intensity: int) -> None:
        self._intensity = intensity
        self.refresh()

    def _search_everywhere(self) -> None:
        self.where.set_value("all")
        self.refresh()

    def _drop_dates(self) -> None:
        self.shell.search(self.result.undated_query.strip())

    def _show_more(self) -> None:
        self._extra += MORE_HITS
        self.refresh()

    def _show(self, result: SearchResult, question: object) -> None:
        self.result = result
        if question == self._answered:
            self.model.update(result.hits)
        else:
            self._answered = question
            self.model.reset(result.hits)
            self.list.scrollToTop()
        self._stack.setCurrentIndex(0 if result.hits else 1)
        if not result.hits:
            self.reader.clear()
            self._explain_miss()
        elif not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        self._show_header()
        self._show_footer()
        self._show_searched()

    def _read(self, hit: Hit | None) -> None:
        if hit:
            self.reader.open_hit(hit, self.result.terms)

    def _show_header(self) -> None:
        result = self.result
        count = len(self.result.hits)
        found = ngettext("{count} result", "{count} results", count).format(count=count)
        order = _("found by a deeper search") if result.escalated else _("best first")
        self.header.title.setText(found if count else _("No results"))
        self.header.subtitle.setText("" if not count else order if result.words else _("newest first"))
        self.intensity.set_value(self._intensity if result.escalated else result.intensity)
        self.where.setVisible(bool(self.state.scope.path))
        chips = [Chip(word, on_click=partial(self.shell.search, word)) for word in result.words]
        for chip in chips:
            chip.setToolTip(tooltip(_("Search for this word alone")))
            chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if result.range:
            dates = range_text(result.range, self.state.clock.today())
            chips.insert(0, Chip(result.phrase, dates, "calendar-blank", removable=True, on_click=self._drop_dates))
        self.chips.set_widgets(chips)

    def _show_footer(self) -> None:
        result = self.result
        start, end = self.state.clock.span(result.range) if result.range else (0, 0)
        outside = sum(not start <= hit.time.timestamp() * 1000 <= end for hit in result.hits) if result.range else 0
        if result.indexing or self.state.percent_stored is not None:
            hint = _("Still storing conversations, so more may turn up")
        elif outside:
            hint = ngettext("{count} result is from other days", "{count} results are from other days", outside)
        else:
            hint = _("Results from these days come first") if result.range else _("Add a time, such as “last week”")
        self.hint.setText(hint.format(count=outside))
        self._hint_icon.set_icon("clock-counter-clockwise" if result.range else "lightbulb", "muted")
        self._any_date.setVisible(bool(result.range and result.words))
        self._more.setVisible(self._limit <= len(result.hits) < limits.HITS)

    def _show_searched(self) -> None:
        own = self.state.workspace_at(self._scope.path or "")
        read = [] if own and own.muted else [w for w in self.state.brains_of(self._scope) if not w.muted]
        text = _("searched {brains}, {packs}")
        self.set_summary(text.format(brains=brains_text(len(read)), packs=packs_text(sum(w.packs for w in read))))

    def _explain_miss(self) -> None:
        result = self.result
        self._everywhere.setVisible(bool(self._scope.path))
        self._unmute.setVisible(result.reason == "muted")
        if result.reason == "muted":
            self.empty.show_message("bell-slash", _("This workspace is muted"), _("It takes part in no search."))
        elif result.reason == "inactive":
            text = _("Link one on the Brains page to record and search here.")
            self.empty.show_message("link-break", _("No brain is linked"), text)
        else:
            advice = _(
                "A deeper search found nothing either. Try other words, or a name, file or error from back then."
            )
            advice = advice if result.words or not result.range else _("Nothing was said on these days.")
            problems = [f"{problem.reason} {problem.remedy}" for problem in result.problems[:2]]
            self.empty.show_message("magnifying-glass", _("Not found"), "\n\n".join([advice, *problems]))
