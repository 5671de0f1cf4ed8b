"""The issues of a workspace and its team: listing, opening and closing them."""

from PySide6.QtCore import QRect, QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.tree import issues
from app.core.results.tree import IssueInfo, status_names
from app.models.list_model import ListModel
from app.models.notes import Tree
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_text
from app.models.style.theme import CONTROL_FONT_PX, META_FONT_PX, PADDING, TITLE_FONT_PX, theme
from app.models.wording import join_with_dots
from app.models.work.bridge import Bridge
from app.views.tree.dialogs import NoteDialog, SaveJob, line_field, text_field, typed_text
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import EmptyState, Footer, Pane

ROW_HEIGHT = 52
# So much of an issue's body is shown in the dialog that closes it.
MAX_BODY_CHARS = 600


class IssuesPane(Pane):
    """Lists the issues, below a field that adds one and above a button that closes the current one."""

    # The user opened a closed issue. Carries the id of the note that was written when it was closed.
    note_requested = Signal(str)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._path = ""
        self._writable = False

        self._title_field = line_field(_("Title of a new issue"))
        self._title_field.returnPressed.connect(self._create_issue)
        self._add_button = Button(_("Add"), icon="plus", on_click=self._create_issue)
        new_issue_row = row((self._title_field, 1), self._add_button, margins=(PADDING, 0, PADDING, 12))

        self.model = ListModel[IssueInfo](self, key=_issue_key, text=lambda issue: f"{issue.title}, #{issue.id}")
        self.list = ListView(_("Issues"), self.model)
        _IssueDelegate(self.list, self.model)
        self.list.opened.connect(self._activate_current)
        self.list.current_changed.connect(self._update_close_button)
        hint = _("Closing an issue turns what you learned into a note.")
        self._empty_state = EmptyState("circle-dashed", _("No issues yet"), hint)

        self._close_button = Button(_("Close issue"), icon="check", kind="primary", on_click=self._activate_current)
        footer = Footer(STRETCH, self._close_button)
        column(new_issue_row, (self.list, 1), (self._empty_state, 1), footer, spacing=0, on=self)
        self.setFocusProxy(self._title_field)

    def show_tree(self, tree: Tree) -> None:
        """List the tree's issues, newest first, with the closed ones last."""
        self._path = tree.path or ""
        self._writable = tree.writable
        self.model.update(sorted(tree.issues, key=lambda issue: (issue.status == "closed", -issue.id)))
        if not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        self.list.setVisible(bool(tree.issues))
        self._empty_state.setVisible(not tree.issues)
        self._title_field.setEnabled(tree.writable)
        self._add_button.setEnabled(tree.writable)
        self._update_close_button()

    def _update_close_button(self) -> None:
        issue = self.list.current()
        is_open = issue is not None and issue.status != "closed"
        self._close_button.setEnabled(self._writable and is_open)

    def _create_issue(self) -> None:
        path = self._path
        title = self._title_field.text()

        def job(memory: Memory) -> IssueInfo:
            return issues.create_issue(memory, Scope(path), title)

        self._bridge.write(self, job, lambda _issue: self._title_field.clear())

    def _activate_current(self) -> None:
        """Offer to close the current issue or, if it cannot be closed, go to its note."""
        issue = self.list.current()
        if self._close_button.isEnabled():
            _CloseIssueDialog(self, self._bridge, self._path, issue).open()
        elif issue and issue.note:
            self.note_requested.emit(issue.note)


def _issue_key(issue: IssueInfo) -> tuple[str, int]:
    return issue.brain, issue.id


class _IssueDelegate(RowDelegate[IssueInfo]):
    """Paints an issue as an icon for its status, its title, and a line of details."""

    def height(self, row: IssueInfo, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: IssueInfo, selected: bool) -> None:
        colors = theme()
        icon_rect = QRect(box.x() + 12, box.y(), 20, box.height())
        line = QRectF(box.x() + 44, box.y() + 7, box.width() - 56, 22)
        if row.status == "closed":
            draw_icon(painter, icon_rect, "check-circle", colors.muted, size=18)
            draw_text(painter, line, row.title, colors.secondary, TITLE_FONT_PX)
        else:
            draw_icon(painter, icon_rect, "circle-dashed", colors.green, size=18)
            draw_text(painter, line, row.title, colors.text, TITLE_FONT_PX)
        status = status_names()[row.status]
        details = join_with_dots(f"#{row.id}", status, row.assignee, row.resolution or row.body)
        draw_text(painter, line.translated(0, 19), details, colors.muted, META_FONT_PX)


class _CloseIssueDialog(NoteDialog):
    """Closes an issue, and saves what was learned from it as a note."""

    def __init__(self, parent: QWidget, bridge: Bridge, path: str, issue: IssueInfo) -> None:
        self._path = path
        self._issue_id = issue.id
        paragraphs = [text for text in (issue.title, issue.body[:MAX_BODY_CHARS]) if text]
        description = Label("\n\n".join(paragraphs), CONTROL_FONT_PX, "secondary", wrap=True)
        self._text = text_field(_("What was learned? It becomes a note."))
        skip_button = Button(_("Close without a note"), kind="link")
        body: list[Part] = [description, (self._text, 1), row(skip_button, STRETCH)]
        title = _("Close issue {id}").format(id=issue.id)
        super().__init__(parent, bridge, title, *body, action=_("Close issue"))
        skip_button.clicked.connect(self._close_without_note)
        self._text.setFocus()

    def job(self) -> SaveJob:
        return self._close_job(typed_text(self._text))

    def _close_without_note(self) -> None:
        self.submit(self._close_job(learnings=None))

    def _close_job(self, learnings: str | None) -> SaveJob:
        path = self._path
        issue_id = self._issue_id
        return lambda memory: issues.close_issue(memory, Scope(path), issue_id, learnings).note
