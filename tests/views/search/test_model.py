"""What the search page says about the model for search by meaning."""

from app.core.errors import Problem
from app.core.recall.meaning.model import damage_problem
from tests.views.gestures import search

OFFER = "Search by meaning may find it."
DAMAGE = "damaged or cannot be loaded"


def test_the_model_is_offered_after_a_miss_until_it_is_dismissed_for_good(ui, window):
    search(ui, "nginx")
    assert OFFER not in ui.text()
    search(ui, "zebra")
    assert OFFER in ui.text()
    assert window.top_bar.field.hasFocus()
    ui.click("Don't offer again")
    assert OFFER not in ui.text()
    ui.open()
    search(ui, "zebra")
    assert OFFER not in ui.text()


def test_taking_the_offer_downloads_while_searching_goes_on(ui, store, hub):
    ui.open()
    search(ui, "zebra")
    ui.click("Download the model (476 MB)")
    assert OFFER not in ui.text()
    ui.wait(lambda: hub.request_count)
    assert search(ui, "nginx").result.found


def test_an_open_search_runs_again_when_embedding_ends(ui, store, model_status, answers):
    model_status.fields = {"state": "ready", "embedded": 0, "total": 8, "running": True}
    ui.open()
    page = search(ui, "zebra")
    assert "Still indexing by meaning" in ui.text()
    answers.hit_by_meaning("websocket")
    model_status.fields["embedded"] = 8
    ui.wait(lambda: page.result.found)


def test_a_damaged_model_is_reported_beside_hits_with_a_way_out(ui, store, window):
    store.folders.model.mkdir()
    assert search(ui, "nginx").result.found
    assert DAMAGE in ui.text()
    ui.click("Open Settings")
    assert "The model is damaged" in ui.text()


def test_a_miss_reports_each_problem_once_with_or_without_guesses(ui, store, window, answers):
    problems = [Problem("brain", "The brain has vanished.", "Restore it."), damage_problem(store.folders.model)]
    for guesses in ({}, {"nginx": {}}):
        answers.miss(guesses, problems=problems)
        search(ui, "zebra")
        assert ui.text().count(DAMAGE) == 1
        assert ui.text().count("The brain has vanished. Restore it.") == 1
