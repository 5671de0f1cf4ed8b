"""A Qt model over a plain list."""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class ListModel(QAbstractListModel, Generic[T]):
    about_to_update = Signal()
    updated = Signal()

    def __init__(self, parent: QObject, key: Callable[[T], Hashable], text: Callable[[T], str]) -> None:
        """`key` tells rows apart. `text` is what a screen reader says, and what typing in the list looks for."""
        super().__init__(parent)
        self.rows: list[T] = []
        self._key = key
        self._text = text

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return self._text(self.rows[index.row()]) if is_text and index.isValid() else None

    def at(self, index: Index) -> T | None:
        return self.rows[index.row()] if index.isValid() else None

    def index_of(self, key: Hashable) -> QModelIndex:
        return next((self.index(number) for number, row in enumerate(self.rows) if self._key(row) == key), ROOT)

    def reset(self, rows: Sequence[T]) -> None:
        """Another list altogether: the selection goes."""
        self.beginResetModel()
        self.rows = list(rows)
        self.endResetModel()

    def update(self, rows: Sequence[T]) -> None:
        """The same list, later: views keep their selection and scroll position."""
        if (rows := list(rows)) == self.rows:
            return
        self.about_to_update.emit()
        places = {self._key(row): number for number, row in enumerate(rows)}
        for first, last in reversed(_runs([self._key(row) not in places for row in self.rows])):
            self.beginRemoveRows(ROOT, first, last)
            del self.rows[first : last + 1]
            self.endRemoveRows()
        kept = {self._key(row) for row in self.rows}
        self._rearrange([row for row in rows if self._key(row) in kept])
        for first, last in _runs([self._key(row) not in kept for row in rows]):
            self.beginInsertRows(ROOT, first, last)
            self.rows[first:first] = rows[first : last + 1]
            self.endInsertRows()
        self.updated.emit()

    def _rearrange(self, rows: list[T]) -> None:
        self.layoutAboutToBeChanged.emit()
        places = {self._key(row): number for number, row in enumerate(rows)}
        held = self.persistentIndexList()
        moved = [self.index(places[self._key(self.rows[index.row()])]) for index in held]
        self.rows = rows
        self.changePersistentIndexList(held, moved)
        self.layoutChanged.emit()


def _runs(flags: list[bool]) -> list[tuple[int, int]]:
    """The first and last position of each run of True."""
    groups = ([number for number, _flag in run] for flag, run in groupby(enumerate(flags), lambda p: p[1]) if flag)
    return [(numbers[0], numbers[-1]) for numbers in groups]
