"""Comparing a question with the stored vectors."""

import subprocess
import sys

import pytest

from app.core.recall.meaning import comparing, loaded, matrix, model, pieces
from app.core.recall.meaning.lookup import UnusableModel, open_lookup
from app.core.store.passages import PassageKind, PassagePlace
from tests.core.recall.meaning.vectors import best_cosine, compare, vector_file, wait_until, write_notes
from tests.support import DAY

TALKS = {
    "database": "Postgres now listens on port 5433",
    "colours": "把按钮的颜色改成深蓝色",
    "login": "Users are signed out after an hour because the token expires",
    "recipe": "Knead the dough and let it rise overnight",
}
LOOK_UP = """
import sys
from app.core.operations.memory import Memory
from app.core.recall.meaning.lookup import open_lookup

store = Memory().store
lookup = open_lookup(store, [workspace.id for workspace in store.registry.all()])
print(bool(lookup and lookup.compare(["baking bread"], limit=1)[0]), "numpy" in sys.modules)
"""


@pytest.fixture
def talks(machine, with_model):
    logs = {id: machine.talk(text, id=id, days_ago=10 - age) for age, (id, text) in enumerate(TALKS.items())}
    machine.embed()
    return logs


def test_without_a_model_there_is_no_lookup_and_nothing_is_imported(machine):
    machine.talk("Knead the dough")
    machine.run("sync")
    assert subprocess.check_output([sys.executable, "-c", LOOK_UP], text=True).split() == ["False", "False"]


def test_other_words_and_the_other_language_are_found(machine, talks):
    questions = {"数据库用哪个端口": "database", "make the button navy": "colours", "baking bread": "recipe"}
    for question, session in questions.items():
        assert list(compare(machine, question, limit=1)) == [session]


def test_pins_and_notes_are_found(machine, talks):
    write_notes(machine, "## Pets\nThe cat must be fed at noon\n")
    machine.run("pin", "Never deploy on a Friday", "-w", machine.workspace())
    machine.embed()
    assert list(compare(machine, "周五不要上线", limit=1)) == ["Never deploy on a Friday"]
    assert list(compare(machine, "when does the kitten eat", limit=1)) == ["The cat must be fed at noon"]


def test_an_item_gives_its_best_few_pieces_with_their_places(machine, talks):
    talks["recipe"].turn("And the oven?", "Bake the loaf for forty minutes")
    machine.embed()
    found = compare(machine, "Bake the loaf for forty minutes")["recipe"]
    assert len(found) == comparing.PIECES_PER_ITEM
    assert PassagePlace.unpacked(found[0].packed_place) == (PassageKind.ASSISTANT, 3, 0)
    assert found[0].cosine == pytest.approx(1, abs=0.01)
    assert found[0].cosine > found[1].cosine > found[2].cosine


def test_times_confine_all_but_the_wanted_items(machine, talks):
    times = (0, machine.clock.now() - int(9.5 * DAY))
    assert list(compare(machine, "baking bread", times=times)) == ["database"]
    assert set(compare(machine, "baking bread", times=times, wanted=range(100), limit=1)) == set(TALKS)


def test_other_brains_change_nothing(machine, talks):
    before = compare(machine, "baking bread")
    machine.talk("How to bake bread", workspace="other")
    machine.embed()
    loaded.let_go()
    assert compare(machine, "baking bread") == before


def test_cosines_are_sensible_with_a_single_piece(machine, with_model):
    machine.session().user(TALKS["database"])
    machine.embed()
    assert best_cosine(machine, "which port does Postgres use") > 0.5
    assert best_cosine(machine, "baking bread") < 0.2


def test_a_large_matrix_takes_in_a_turn_without_loading_again_and_its_shortlist_has_the_best(
    machine, talks, monkeypatch
):
    monkeypatch.setattr(matrix, "SMALL_PIECE_COUNT", 0)
    monkeypatch.setattr(matrix, "GROWTH_FACTOR", 2)
    monkeypatch.setattr(comparing, "MIN_SHORTLIST", 2)
    monkeypatch.setattr(comparing, "SHORTLIST_PER_ITEM", 2)
    assert list(compare(machine, "baking bread", limit=1)) == ["recipe"]
    monkeypatch.delattr(matrix.Matrix, "load")
    talks["login"].turn("The cat must be fed at noon", "Noted.")
    machine.embed()
    found = compare(machine, "when does the kitten eat", limit=1)
    assert list(found) == ["login"]
    assert len({piece.packed_place for piece in found["login"]}) == comparing.PIECES_PER_ITEM


def test_the_model_is_kept_between_searches_and_let_go_of_when_idle(with_model, monkeypatch):
    assert loaded.loaded_model(with_model) is loaded.loaded_model(with_model)
    monkeypatch.setattr(loaded, "IDLE_SECONDS", 0.01)
    loaded.loaded_model(with_model)
    wait_until(lambda: loaded._model is None)


@pytest.mark.parametrize("name", [model.MANIFEST_FILE, *model.INSTALLED_FILES])
@pytest.mark.parametrize("damage", ["missing", "overwritten"])
def test_a_damaged_model_is_a_problem(machine, with_model, name, damage):
    if damage == "missing":
        (with_model / name).unlink()
    else:
        with (with_model / name).open("r+b") as file:
            file.seek(150)
            file.write(b"damage")
    with machine.memory() as memory, pytest.raises(UnusableModel) as raised:
        open_lookup(memory.store, [])
    assert "meaning install" in raised.value.problem.remedy
    assert machine.ask("meaning", "status")["state"] == "damaged"


@pytest.mark.parametrize("damage", ["missing", "cut short", "overwritten"])
def test_damaged_vectors_give_no_result_and_are_made_again(machine, talks, damage):
    path = vector_file(machine)
    assert compare(machine, "baking bread")
    if damage == "missing":
        path.unlink()
    elif damage == "cut short":
        path.write_bytes(path.read_bytes()[:500])
    else:
        path.write_bytes(path.read_bytes()[::-1])
    assert compare(machine, "baking bread") == {}
    machine.embed()
    assert list(compare(machine, "baking bread", limit=1)) == ["recipe"]


def test_vectors_of_another_version_are_not_used(machine, talks, monkeypatch):
    monkeypatch.setattr(pieces, "VERSION", pieces.VERSION + 1)
    assert compare(machine, "baking bread") == {}
    assert machine.ask("meaning", "status")["embedded"] == 0
    machine.embed()
    assert list(compare(machine, "baking bread", limit=1)) == ["recipe"]
