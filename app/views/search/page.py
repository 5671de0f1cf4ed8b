"""The search page: the results for the text in the search field, and the reader."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.core import limits
from app.core.i18n import N_, _, ngettext
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.search import search
from app.core.results import Hit, SearchResult
from app.core.search_options import SearchOptions
from app.models.list_model import ListModel
from app.models.style.theme import CONTROL_FONT_PX, PADDING
from app.models.wording import brains_text, packs_text, range_text
from app.views.common.page import Page, Shell
from app.views.reader.panel import HEADER_HEIGHT, READER_KEYS, Reader
from app.views.search.empty_state import NoResults
from app.views.search.guess_heading import GuessHeading
from app.views.search.hit_list import HitDelegate, accessible_text, hit_key
from app.views.search.model_offer import ModelOffer
from app.views.search.problem_list import ProblemList
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import IconLabel, Label, tooltip
from app.views.widgets.layouts import Divider, Flow, boxed, column, row
from app.views.widgets.lists import ListView
from app.views.widgets.panels import Footer, PageHeader
from app.views.widgets.segmented import Segmented

# The intensities of a search: how thoroughly it looks, and how many hits it returns.
BRIEF = 1
NORMAL = 2
CAREFUL = 3
# How many hits are shown at first. The window shows more than an agent is given.
INITIAL_HITS_BY_INTENSITY = {BRIEF: 5, NORMAL: 10, CAREFUL: 20}
# How many hits the "More results" button adds.
MORE_HITS = 30
# A narrower list of results leaves out the less important labels of its header.
FULL_HEADER_MIN_WIDTH = 520


class _Request(Struct, frozen=True):
    """What was searched for. When an equal request is answered again, the list keeps its selection and position."""

    query: str
    scope: Scope
    intensity: int | None


class SearchPage(Page):
    """Lists the hits of a query, or else its guesses, and shows the current one in the reader."""

    keys = (
        ("↓", N_("From the field to the results")),
        ("Enter", N_("Submit the search, or read the result")),
        ("F3, Shift+F3", N_("Next or previous match")),
        *READER_KEYS,
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.query = ""
        self.result = SearchResult(found=False, intensity=NORMAL)
        self._chosen_intensity = NORMAL
        self._extra_hits = 0
        self._shown_request: _Request | None = None

        self._stack = self._build_list()
        header = self._build_header()
        footer = self._build_footer()
        self._problems = ProblemList(shell)
        self._offer = ModelOffer(shell)
        results = column(header, Divider(), (self._stack, 1), self._problems, self._offer, footer, spacing=0)
        self._results_pane = boxed(results)
        self.reader: Reader = Reader(shell)
        # The focus stays in the search field, which is outside this page.
        self.reader.bind_keys(self, whole_window=True)
        self.reader.tag_chosen.connect(shell.search)
        row(self._results_pane, Divider(vertical=True), (self.reader, 1), spacing=0, on=self)
        self.setFocusProxy(self.list)
        self.state.meaning.results_changed.connect(self.invalidate)

    def ask(self, query: str, submitted: bool) -> None:
        """Search for `query`. Only a search `submitted` with Enter raises the confidence of the notes it finds."""
        if query != self.query:
            self._extra_hits = 0
        self.query = query
        self._search(submitted)

    def refresh(self) -> None:
        if self.query:
            self._search(submitted=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The results take about 47% of the page, within limits in pixels. The reader gets the rest.
        width = min(max(self.width() * 559 // 1198, 436), 760)
        self._results_pane.setFixedWidth(width)
        has_full_header = width >= FULL_HEADER_MIN_WIDTH
        self._intensity_label.setVisible(has_full_header)
        self._header.subtitle.setVisible(has_full_header)

    def _build_list(self) -> QStackedWidget:
        self.model = ListModel[Hit](self, key=hit_key, text=accessible_text)
        self.list = ListView(_("Results"), self.model)
        HitDelegate(self.list, self.model, self.state)
        self.list.current_changed.connect(self._open_in_reader)
        self.list.opened.connect(lambda: self.reader.setFocus(Qt.FocusReason.TabFocusReason))
        self._guess_heading = GuessHeading()
        self._list_box = boxed(column(self._guess_heading, self.list, margins=(0, 8, 0, 0)))
        self._no_results = NoResults(on_search_everywhere=self._search_everywhere, on_unmute=self._unmute)
        stack = QStackedWidget()
        stack.addWidget(self._list_box)
        stack.addWidget(self._no_results)
        return stack

    def _build_header(self) -> QWidget:
        intensity_names = {BRIEF: _("Brief"), NORMAL: _("Normal"), CAREFUL: _("Careful")}
        self._intensity_label = Label(_("Intensity"), CONTROL_FONT_PX, "muted")
        self.intensity_control = Segmented(_("Intensity"), intensity_names, NORMAL)
        self.intensity_control.chosen.connect(self._choose_intensity)
        self._header = PageHeader("", self._intensity_label, self.intensity_control)

        self.chips = Flow(lines=1)
        self._scope_control = Segmented(_("Search in"), {"here": _("This workspace"), "all": _("All")})
        self._scope_control.chosen.connect(self.refresh)
        query_row = row((self.chips, 1), self._scope_control, margins=(PADDING - 1, 5, PADDING, 20))

        header = boxed(column(self._header, (query_row, 1), spacing=0))
        header.setFixedHeight(HEADER_HEIGHT)
        return header

    def _build_footer(self) -> Footer:
        self._hint_icon = IconLabel("info", size=14)
        self._hint = Label(size=CONTROL_FONT_PX, tone="muted")
        self._any_date_button = Button(_("Any date"), on_click=self._search_without_dates)
        self._more_button = Button(_("More results"), on_click=self._show_more)
        self._everywhere_button = Button(_("Search all workspaces"), on_click=self._search_everywhere)
        buttons = row(self._any_date_button, self._more_button, self._everywhere_button)
        return Footer(self._hint_icon, (self._hint, 1), buttons)

    @property
    def _scope(self) -> Scope:
        return self.state.scope if self._scope_control.value == "here" else Scope()

    @property
    def _hit_limit(self) -> int:
        return min(INITIAL_HITS_BY_INTENSITY[self._chosen_intensity] + self._extra_hits, limits.MAX_HITS)

    def _search(self, submitted: bool) -> None:
        # The normal intensity is passed as None, so that words such as "carefully" in the query can raise it.
        intensity = None if self._chosen_intensity == NORMAL else self._chosen_intensity
        request = _Request(self.query, self._scope, intensity)
        options = SearchOptions(intensity=intensity, limit=self._hit_limit, submitted=submitted)

        def job(memory: Memory) -> SearchResult:
            return search(memory, request.scope, request.query, options)

        self.bridge.read(self, job, partial(self._show_result, request), key="search")

    def _choose_intensity(self, intensity: int) -> None:
        self._chosen_intensity = intensity
        self.refresh()

    def _search_everywhere(self) -> None:
        self._scope_control.set_value("all")
        self.refresh()

    def _unmute(self) -> None:
        self.state.set_muted(self.state.scope.path, False)

    def _search_without_dates(self) -> None:
        self.shell.search(self.result.undated_query.strip())

    def _show_more(self) -> None:
        self._extra_hits += MORE_HITS
        self.refresh()

    def _open_in_reader(self, hit: Hit | None) -> None:
        if hit:
            self.reader.open_hit(hit, self.result.terms)

    def _show_result(self, request: _Request, result: SearchResult) -> None:
        is_update = request == self._shown_request and result.found == self.result.found
        self._shown_request = request
        self.result = result
        self._show_rows(is_update)
        self._show_header()
        self._show_chips()
        self._problems.show_result(result)
        self._offer.show_result(result)
        self._show_footer()
        self._show_summary()

    def _show_rows(self, is_update: bool) -> None:
        """Show the hits or the guesses. An update of the same list keeps its selection and position."""
        result = self.result
        rows: Sequence[Hit] = result.hits or result.nearest
        if is_update:
            self.model.update(rows)
        else:
            self.model.reset(rows)
            self.list.scrollToTop()
        self._guess_heading.show_result(result)
        self.list.setAccessibleName(self._guess_heading.title.text() if result.nearest else _("Results"))
        self.list.setAccessibleDescription(self._guess_heading.explanation.text())
        self._stack.setCurrentWidget(self._list_box if rows else self._no_results)
        if not rows:
            self.reader.clear()
            problems = self._problems.other_problems(result)
            self._no_results.explain(result, problems, in_one_workspace=bool(self._scope.path))
        elif current := self.list.current():
            # The search may have chosen another passage of it, or the same one for another reason.
            self._open_in_reader(current)
        else:
            self.list.setCurrentIndex(self.model.index(0))

    def _show_header(self) -> None:
        result = self.result
        if count := result.total or len(result.hits):
            self._header.title.setText(ngettext("{count} result", "{count} results", count).format(count=count))
            self._header.subtitle.setText(_order_text(result))
        else:
            self._header.title.setText(_("No certain match") if result.nearest else _("No results"))
            self._header.subtitle.setText("")
        # The control follows an intensity that the query's words asked for, but not an automatic deeper search.
        self.intensity_control.set_value(self._chosen_intensity if result.escalated else result.intensity)
        self._scope_control.setVisible(bool(self.state.scope.path))

    def _show_chips(self) -> None:
        """Show how the query was understood: a chip for its dates, and one for each of its words."""
        result = self.result
        chips = []
        if result.range:
            dates = range_text(result.range, self.state.clock.today())
            chip = Chip(result.phrase, dates, "calendar-blank", removable=True, on_click=self._search_without_dates)
            chips.append(chip)
        for word in result.words:
            chip = Chip(word, on_click=partial(self.shell.search, word))
            chip.setToolTip(tooltip(_("Search for this word alone")))
            chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            chips.append(chip)
        self.chips.set_widgets(chips)

    def _show_footer(self) -> None:
        result = self.result
        self._hint.setText(self._hint_text())
        is_about_dates = result.range and not result.nearest
        self._hint_icon.set_icon("clock-counter-clockwise" if is_about_dates else "lightbulb", "muted")
        self._any_date_button.setVisible(bool(is_about_dates and result.words))
        self._more_button.setVisible(bool(result.next) and len(result.hits) < limits.MAX_HITS)
        self._everywhere_button.setVisible(bool(result.nearest and self._scope.path))

    def _hint_text(self) -> str:
        result = self.result
        if result.indexing or self.state.percent_stored is not None:
            return _("Still storing conversations, so more may turn up")
        if self.state.meaning.phase == "embedding" and not result.found:
            return _("Still indexing by meaning, so more may turn up")
        if result.nearest:
            return _("Try an error message or a file name")
        if not result.range:
            return _("Add a time, such as “last week”")
        start_ms, end_ms = self.state.clock.span(result.range)
        outside = sum(1 for hit in result.hits if not start_ms <= hit.time.timestamp() * 1000 <= end_ms)
        if not outside:
            return _("Results from these days come first")
        template = ngettext("{count} result is from other days", "{count} results are from other days", outside)
        return template.format(count=outside)

    def _show_summary(self) -> None:
        """Say in the status bar how many brains and packs were searched."""
        searched = set(self.result.searched)
        brains = [workspace for workspace in self.state.status.workspaces if workspace.path in searched]
        pack_count = sum(brain.packs for brain in brains)
        template = _("searched {brains}, {packs}")
        self.set_summary(template.format(brains=brains_text(len(brains)), packs=packs_text(pack_count)))


def _order_text(result: SearchResult) -> str:
    if not result.words:
        return _("newest first")
    return _("found by a deeper search") if result.escalated else _("best first")
