"""The issues of a workspace and its team: listing, opening and closing them."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.memory import Memory
from app.core.tree import issues
from app.core.tree.issues import IssueInfo
from app.models.list_model import ListModel
from app.models.notes import Tree
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_text
from app.models.style.theme import CONTROL, META, PADDING, TITLE, theme
from app.models.wording import dotted
from app.models.work.bridge import Bridge
from app.views.tree.dialogs import FormDialog, line_field, text_field, typed_text
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import EmptyState, Footer, Pane


class _IssueDelegate(RowDelegate[IssueInfo]):
    def height(self, row: IssueInfo, width: int) -> int:
        return 52

    def draw(self, painter: QPainter, box: QRect, row: IssueInfo, selected: bool) -> None:
        colors = theme()
        is_closed = row.status == "closed"
        icon, ink = ("check-circle", colors.muted) if is_closed else ("circle-dashed", colors.green)
        draw_icon(painter, QRect(box.x() + 12, box.y(), 20, box.height()), icon, ink, 18)
        line = QRectF(box.x() + 44, box.y() + 7, box.width() - 56, 22)
        draw_text(painter, line, row.title, colors.secondary if is_closed else colors.text, TITLE)
        facts = dotted(f"#{row.id}", issues.status_names()[row.status], row.assignee, row.resolution or row.body)
        draw_text(painter, line.translated(0, 19), facts, colors.muted, META)


class IssuesPane(Pane):
    note_wanted = Signal(str)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._path = ""
        self._writable = False
        self.model = ListModel[IssueInfo](self, lambda i: (i.brain, i.id), lambda i: f"{i.title}, #{i.id}")
        self.list = ListView(_("Issues"), self.model)
        _IssueDelegate(self.list, self.model)
        self._field = line_field(_("Title of a new issue"))
        self._add = Button(_("Add"), "plus", on_click=self._create)
        self._close = Button(_("Close issue"), "check", "primary", self._open_current)
        self._empty = EmptyState(
            "circle-dashed", _("No issues yet"), _("Closing an issue turns what you learned into a note.")
        )
        adding = row((self._field, 1), self._add, margins=(PADDING, 0, PADDING, 12))
        column(adding, (self.list, 1), (self._empty, 1), Footer(STRETCH, self._close), spacing=0, on=self)
        self.setFocusProxy(self._field)
        self._field.returnPressed.connect(self._create)
        self.list.opened.connect(self._open_current)
        self.list.current_changed.connect(self._update_button)

    def show_tree(self, tree: Tree) -> None:
        self._path = tree.path or ""
        self._writable = tree.writable
        self.model.update(sorted(tree.issues, key=lambda issue: (issue.status == "closed", -issue.id)))
        if not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        self.list.setVisible(bool(tree.issues))
        self._empty.setVisible(not tree.issues)
        self._field.setEnabled(tree.writable)
        self._add.setEnabled(tree.writable)
        self._update_button()

    def _update_button(self) -> None:
        issue = self.list.current()
        self._close.setEnabled(bool(self._writable and issue and issue.status != "closed"))

    def _create(self) -> None:
        path = self._path
        title = self._field.text()
        self._bridge.write(self, lambda memory: issues.create(memory, memory.registry.at(path), title), self._created)

    def _created(self, _issue: IssueInfo) -> None:
        self._field.clear()

    def _open_current(self) -> None:
        if self._close.isEnabled():
            _CloseDialog(self, self._bridge, self._path, self.list.current()).open()
        elif (issue := self.list.current()) and issue.note:
            self.note_wanted.emit(issue.note)


class _CloseDialog(FormDialog):
    def __init__(self, parent: QWidget, bridge: Bridge, path: str, issue: IssueInfo) -> None:
        text = text_field(_("What was learned? It becomes a note."))
        skip = Button(_("Close without a note"), kind="link")
        about = Label("\n\n".join(filter(None, (issue.title, issue.body[:600]))), CONTROL, "secondary", wrap=True)
        title = _("Close issue {id}").format(id=issue.id)
        super().__init__(parent, bridge, title, about, (text, 1), row(skip, STRETCH), action=_("Close issue"))
        self._path = path
        self._id = issue.id
        self._text = text
        skip.clicked.connect(self._skip)
        text.setFocus()

    def job(self) -> Callable[[Memory], str]:
        return self._closing(typed_text(self._text))

    def _skip(self) -> None:
        self.submit(self._closing(None))

    def _closing(self, learnings: str | None) -> Callable[[Memory], str]:
        path = self._path
        id = self._id
        return lambda memory: issues.close(memory, memory.registry.at(path), id, learnings).note
