"""The list view used throughout the window, and the base class of the delegates that paint its rows."""

from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QPersistentModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.models.list_model import Index, ListModel
from app.models.style.painting import draw_box, draw_focus
from app.models.style.theme import theme
from app.views.widgets.buttons import ENTER_KEYS

T = TypeVar("T")

# The space to the left and right of a row's box.
ROW_INSET = 12
SCROLL_BAR_WIDTH = 10
# The focus reasons which mean that the user is navigating by keyboard.
KEYBOARD_REASONS = (
    Qt.FocusReason.TabFocusReason,
    Qt.FocusReason.BacktabFocusReason,
    Qt.FocusReason.ShortcutFocusReason,
)


class _ScrollAnchor(NamedTuple):
    """A row, and its distance from the top of the viewport before the model was updated."""

    row: QPersistentModelIndex
    top: int


class ListView(QListView):
    """A list that keeps its scroll position when the model updates. Its signals carry row objects, not indexes."""

    # Emitted with the new current row, or with None when there is none.
    current_changed = Signal(object)
    # Emitted for Enter or a double click.
    opened = Signal(object)
    # Emitted for a right click or the Menu key, with the screen position for the menu.
    menu_requested = Signal(object, QPoint)

    def __init__(self, name: str, model: ListModel[Any]) -> None:
        super().__init__()
        self._model = model
        self._scroll_anchors: list[_ScrollAnchor] = []
        self._last_input_was_keyboard = False

        self.setAccessibleName(name)
        self.setModel(model)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.verticalScrollBar().setSingleStep(24)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

        self.doubleClicked.connect(lambda index: self.opened.emit(model.at(index)))
        model.about_to_update.connect(self._save_scroll_position)
        model.updated.connect(self._restore_scroll_position)

    @property
    def shows_focus(self) -> bool:
        """Whether the current row gets a focus ring, which is only for keyboard navigation."""
        return self._last_input_was_keyboard and self.hasFocus()

    def current(self) -> Any:
        """Return the current row, or None."""
        return self._model.at(self.currentIndex())

    def select(self, key: object) -> bool:
        """Make the row with this key the current one. Return False if there is no such row."""
        index = self._model.index_of(key)
        if not index.isValid():
            return False
        self.setCurrentIndex(index)
        return True

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.current_changed.emit(self._model.at(current))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in KEYBOARD_REASONS:
            self._last_input_was_keyboard = True
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_input_was_keyboard = False
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._last_input_was_keyboard = True
        self.viewport().update()
        if event.key() in ENTER_KEYS and self.currentIndex().isValid():
            self.opened.emit(self.current())
        elif event.text() == "?":
            # The window opens the list of shortcuts. QListView would use the key to search its rows.
            event.ignore()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            index = self.indexAt(event.pos())
            position = event.globalPos()
        else:
            index = self.currentIndex()
            position = self.viewport().mapToGlobal(self.visualRect(index).center())
        if index.isValid():
            self.menu_requested.emit(self._model.at(index), position)

    def _save_scroll_position(self) -> None:
        self._scroll_anchors = []
        if self.verticalScrollBar().value() == 0:
            # A list that is scrolled to the top stays there, so that new rows come into view.
            return
        # The update may remove or move the first visible row, so the second is saved as well.
        first = self.indexAt(QPoint(ROW_INSET, 0))
        second = first.siblingAtRow(first.row() + 1)
        for index in (first, second):
            if index.isValid():
                anchor = _ScrollAnchor(QPersistentModelIndex(index), self.visualRect(index).top())
                self._scroll_anchors.append(anchor)

    def _restore_scroll_position(self) -> None:
        """Scroll so that the anchor that moved least is back where it was."""
        self.executeDelayedItemsLayout()
        surviving = [anchor for anchor in self._scroll_anchors if anchor.row.isValid()]
        shifts = [self.visualRect(anchor.row).top() - anchor.top for anchor in surviving]
        smallest_shift = min(shifts, key=abs, default=0)
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.value() + smallest_shift)


class RowDelegate(QStyledItemDelegate, Generic[T]):
    """Paints each row as a rounded box with its background and focus ring. It installs itself on the view.

    Subclasses implement `height` and `draw` for the contents of the box.
    """

    # The space beside and below each box. Subclasses may override them.
    inset = ROW_INSET
    gap = 4

    def __init__(self, view: ListView, model: ListModel[T]) -> None:
        super().__init__(view)
        self.view = view
        self.model = model
        view.setItemDelegate(self)

    def height(self, row: T, width: int) -> int:
        """Return the height of the row's box when it is `width` pixels wide."""
        raise NotImplementedError

    def draw(self, painter: QPainter, box: QRect, row: T, selected: bool) -> None:
        """Paint the row's contents inside `box`."""
        raise NotImplementedError

    def box(self, rect: QRect, index: Index) -> QRect:
        """Return the row's box within `rect`, the cell that the view gives the row."""
        return QRect(self.inset, rect.y(), self._width(), rect.height() - self.gap)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        row = self.model.rows[index.row()]
        # The view stretches every cell to its own width, so only the height matters.
        return QSize(1, self.height(row, self._width()) + self.gap)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box = self.box(option.rect, index)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected:
            draw_box(painter, box, theme().selected)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            draw_box(painter, box, theme().sunken)
        self.draw(painter, box, self.model.rows[index.row()], selected)
        if option.state & QStyle.StateFlag.State_HasFocus and self.view.shows_focus:
            draw_focus(painter, box)
        painter.restore()

    def _width(self) -> int:
        # Space for the scroll bar is always reserved, so that boxes keep their width when it appears.
        right_margin = max(self.inset, SCROLL_BAR_WIDTH)
        return self.view.width() - self.inset - right_margin
