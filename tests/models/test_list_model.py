from itertools import permutations

from PySide6.QtCore import QPersistentModelIndex

from app.models.list_model import ListModel


def test_an_update_keeps_indexes_on_their_rows(qtmodeltester):
    model = ListModel(None, lambda row: row, str)
    qtmodeltester.check(model)
    for rows in permutations("abcxy", 3):
        model.reset("abc")
        held = QPersistentModelIndex(model.index_of("b"))
        model.update(rows)
        assert model.rows == list(rows)
        assert model.at(held) == ("b" if "b" in rows else None)
