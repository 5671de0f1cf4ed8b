"""A Qt model over a plain list."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class ListModel(QAbstractListModel, Generic[T]):
    """Shows a list of Python objects, and turns a newer copy of the list into removals, moves and insertions."""

    # These are emitted before and after `update` changes the rows.
    about_to_update = Signal()
    updated = Signal()

    def __init__(self, parent: QObject, key: Callable[[T], Hashable], text: Callable[[T], str]) -> None:
        """`key` identifies a row. `text` is what a screen reader says, and what typing in the list looks for."""
        super().__init__(parent)
        self.rows: list[T] = []
        self._key = key
        self._text = text

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in TEXT_ROLES and index.isValid():
            return self._text(self.rows[index.row()])
        return None

    def at(self, index: Index) -> T | None:
        """Return the row at an index, or None if the index is invalid."""
        return self.rows[index.row()] if index.isValid() else None

    def index_of(self, key: Hashable) -> QModelIndex:
        """Return the index of the row with this key, or an invalid index if there is none."""
        for position, row in enumerate(self.rows):
            if self._key(row) == key:
                return self.index(position)
        return ROOT

    def reset(self, rows: Sequence[T]) -> None:
        """Replace the rows with an unrelated list. Views lose their selection."""
        self.beginResetModel()
        self.rows = list(rows)
        self.endResetModel()

    def update(self, rows: Sequence[T]) -> None:
        """Replace the rows with a newer copy of the same list. Views keep their selection and scroll position."""
        new_rows = list(rows)
        if new_rows == self.rows:
            return
        self.about_to_update.emit()
        self._remove_rows_not_in(new_rows)
        kept_keys = {self._key(row) for row in self.rows}
        self._reorder([row for row in new_rows if self._key(row) in kept_keys])
        self._insert_new_rows(new_rows, kept_keys)
        self.updated.emit()

    def _remove_rows_not_in(self, new_rows: list[T]) -> None:
        new_keys = {self._key(row) for row in new_rows}
        removed = [position for position, row in enumerate(self.rows) if self._key(row) not in new_keys]
        # Removing from the end keeps the earlier positions valid.
        for first, last in reversed(_consecutive_runs(removed)):
            self.beginRemoveRows(ROOT, first, last)
            del self.rows[first : last + 1]
            self.endRemoveRows()

    def _reorder(self, rows: list[T]) -> None:
        """Take rows with the same keys as the present ones, and move each persistent index along with its key."""
        self.layoutAboutToBeChanged.emit()
        new_positions = {self._key(row): position for position, row in enumerate(rows)}
        old_indexes = self.persistentIndexList()
        new_indexes = []
        for index in old_indexes:
            key = self._key(self.rows[index.row()])
            new_indexes.append(self.index(new_positions[key]))
        self.rows = rows
        self.changePersistentIndexList(old_indexes, new_indexes)
        self.layoutChanged.emit()

    def _insert_new_rows(self, new_rows: list[T], kept_keys: set[Hashable]) -> None:
        added = [position for position, row in enumerate(new_rows) if self._key(row) not in kept_keys]
        for first, last in _consecutive_runs(added):
            self.beginInsertRows(ROOT, first, last)
            self.rows[first:first] = new_rows[first : last + 1]
            self.endInsertRows()


def _consecutive_runs(numbers: list[int]) -> list[tuple[int, int]]:
    """Return the first and last number of each run of ascending numbers: [1, 2, 3, 7] gives [(1, 3), (7, 7)]."""
    members = set(numbers)
    firsts = [number for number in numbers if number - 1 not in members]
    lasts = [number for number in numbers if number + 1 not in members]
    return list(zip(firsts, lasts, strict=True))
