"""The list view, and the delegate that rows are painted with."""

from typing import Any, Generic, TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.models.list_model import Index, ListModel
from app.models.style.painting import draw_box, draw_focus
from app.models.style.theme import theme
from app.views.widgets.buttons import ENTER_KEYS

T = TypeVar("T")
ROW_INSET = 12
SCROLL_BAR = 10
KEYBOARD_REASONS = (
    Qt.FocusReason.TabFocusReason,
    Qt.FocusReason.BacktabFocusReason,
    Qt.FocusReason.ShortcutFocusReason,
)


class ListView(QListView):
    """Keeps its place when the model updates. The signals carry a row of the model."""

    current_changed = Signal(object)
    """None when there is no current row."""
    opened = Signal(object)
    """By Enter or a double click."""
    menu_wanted = Signal(object, QPoint)
    """By a right click or the Menu key, with where on the screen."""

    def __init__(self, name: str, model: ListModel[Any]) -> None:
        super().__init__()
        self._model = model
        self._anchors = list[tuple[QPersistentModelIndex, int]]()
        self._by_keyboard = False
        self.setAccessibleName(name)
        self.setModel(model)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.verticalScrollBar().setSingleStep(24)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.doubleClicked.connect(lambda index: self.opened.emit(model.at(index)))
        model.about_to_update.connect(self._remember_place)
        model.updated.connect(self._restore_place)

    @property
    def shows_focus(self) -> bool:
        return self._by_keyboard and self.hasFocus()

    def current(self) -> Any:
        return self._model.at(self.currentIndex())

    def select(self, key: object) -> bool:
        """False if no row has that key."""
        if found := (index := self._model.index_of(key)).isValid():
            self.setCurrentIndex(index)
        return found

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.current_changed.emit(self._model.at(current))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in KEYBOARD_REASONS:
            self._by_keyboard = True
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keyboard = False
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._by_keyboard = True
        self.viewport().update()
        if event.key() in ENTER_KEYS and self.currentIndex().isValid():
            self.opened.emit(self.current())
        elif event.text() == "?":
            event.ignore()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if (index := self.indexAt(event.pos()) if by_mouse else self.currentIndex()).isValid():
            place = event.globalPos() if by_mouse else self.viewport().mapToGlobal(self.visualRect(index).center())
            self.menu_wanted.emit(self._model.at(index), place)

    def _remember_place(self) -> None:
        """The first row may go or move, so the second stands by."""
        top = self.indexAt(QPoint(ROW_INSET, 0)) if self.verticalScrollBar().value() else QModelIndex()
        rows = (top, top.siblingAtRow(top.row() + 1))
        self._anchors = [(QPersistentModelIndex(row), self.visualRect(row).top()) for row in rows if row.isValid()]

    def _restore_place(self) -> None:
        self.executeDelayedItemsLayout()
        bar = self.verticalScrollBar()
        shifts = [self.visualRect(row).top() - top for row, top in self._anchors if row.isValid()]
        bar.setValue(bar.value() + min(shifts, key=abs, default=0))


class RowDelegate(QStyledItemDelegate, Generic[T]):
    """Paints a row's background and focus ring, and sets itself on the view. Subclasses give `height` and `draw`."""

    inset = ROW_INSET
    gap = 4

    def __init__(self, view: ListView, model: ListModel[T]) -> None:
        super().__init__(view)
        self.view = view
        self.model = model
        view.setItemDelegate(self)

    def height(self, row: T, width: int) -> int:
        """Of the row's box, which is `width` wide."""
        raise NotImplementedError

    def draw(self, painter: QPainter, box: QRect, row: T, selected: bool) -> None:
        raise NotImplementedError

    def box(self, rect: QRect, index: Index) -> QRect:
        """The row's box within its cell. It keeps its width when a scroll bar comes."""
        return QRect(self.inset, rect.y(), self._width(), rect.height() - self.gap)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self.height(self.model.rows[index.row()], self._width()) + self.gap)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box = self.box(option.rect, index)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            draw_box(painter, box, theme().selected if selected else theme().sunken)
        self.draw(painter, box, self.model.rows[index.row()], selected)
        if option.state & QStyle.StateFlag.State_HasFocus and self.view.shows_focus:
            draw_focus(painter, box)
        painter.restore()

    def _width(self) -> int:
        return self.view.width() - self.inset - max(self.inset, SCROLL_BAR)
