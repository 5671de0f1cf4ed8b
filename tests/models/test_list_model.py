"""Tests of the Qt model over a plain list."""

from itertools import permutations

from PySide6.QtCore import QPersistentModelIndex

from app.models.list_model import ListModel


def test_an_update_keeps_indexes_on_their_rows(qtmodeltester):
    model = ListModel(None, key=lambda row: row, text=str)
    qtmodeltester.check(model)
    for rows in permutations("abcxy", 3):
        model.reset("abc")
        index_of_b = QPersistentModelIndex(model.index_of("b"))
        model.update(rows)
        assert model.rows == list(rows)
        assert model.at(index_of_b) == ("b" if "b" in rows else None)
