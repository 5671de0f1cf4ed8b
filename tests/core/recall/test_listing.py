"""Questions that name a conversation by its day or by its id."""

from datetime import timedelta

import pytest

from tests.support import time_of

UUID = "3fa85f64-5717-4562-b3fc-2c963f66afa6"


def third_of_march(machine, years_ago):
    """That day in the latest year that has had it, or some years earlier."""
    today = machine.clock.today()
    day = today.replace(month=3, day=3)
    return day.replace(year=day.year - years_ago - (day >= today))


@pytest.mark.parametrize(
    "query",
    [
        "3月3号我们聊了哪些话题？",
        "3月3日都讨论了什么内容",
        "what topics did we cover on March 3?",
        "what was the mood on March 3rd",
    ],
)
def test_a_day_with_vague_words_gives_that_day_in_the_latest_year_that_has_it(machine, query):
    day = third_of_march(machine, years_ago=2)
    machine.talk("Pick a name for the cat", id="wanted", start=time_of(day, hour=12))
    machine.talk("Feed the cat", id="older", start=time_of(third_of_march(machine, years_ago=3), hour=12))
    machine.talk("换个话题, another topic and mood", id="other", start=time_of(day + timedelta(days=9), hour=12))
    machine.run("sync")
    answer = machine.search(query)
    assert answer["hits"][0]["sessionId"] == "wanted"
    assert answer["range"] == {"from": str(day), "to": str(day)}


def test_a_topic_from_a_misremembered_day_stays_in_its_year(machine):
    day = third_of_march(machine, years_ago=0)
    machine.talk("pgbouncer pool size", id="this year", start=time_of(day - timedelta(days=2), hour=12))
    machine.talk("pgbouncer pool size", id="last year", start=time_of(third_of_march(machine, years_ago=1), hour=12))
    machine.run("sync")
    assert machine.found("pgbouncer on March 3") == ["this year", "last year"]


def test_a_day_with_a_name_that_it_lacks_is_only_a_guess(machine):
    machine.talk("Pick a name for the cat", id="cat", days_ago=1)
    machine.run("sync")
    answer = machine.search("the Kubernetes thing yesterday")
    assert answer["found"] is False
    assert [(guess["sessionId"], guess["lacks"]) for guess in answer["nearest"]] == [("cat", ["Kubernetes"])]


@pytest.mark.parametrize("id", [UUID, f"session-{UUID}"])
def test_a_session_is_found_by_its_id_before_talk_about_it(machine, id):
    machine.talk("Tune the cache", id=id)
    machine.talk(f"Go on from {id}", id="mention")
    machine.run("sync")
    assert machine.found(id) == [id, "mention"]
    for query in (UUID.upper(), UUID[:8], f"会话{UUID}里说了什么"):
        assert machine.found(query)[0] == id, query


def test_an_id_does_not_reach_into_another_workspace(machine):
    machine.talk("Tune the cache", id="ses_01JABCDEF234", workspace="other")
    machine.talk("Hello")
    machine.run("sync")
    assert machine.found("ses_01JABCDEF234", workspace="other") == ["ses_01JABCDEF234"]
    assert machine.found("ses_01JABCDEF234") == []
