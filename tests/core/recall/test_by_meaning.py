"""Searching with the real model. The conversations are invented."""

import pytest

from tests.agent.client import DirectClient

SESSIONS = {
    "billing": ("Some customers were billed again a minute after paying", "The provider resends the webhook."),
    "cat": ("我家猫最近不肯吃东西，还老是吐", "先带去看兽医，别自己喂药。"),
    "docker": ("Shrink the Docker image", "A multi-stage build takes it down to 90 MB."),
    "fonts": ("The heading looks blurry on Windows", "It uses a hinted font now."),
}


@pytest.fixture
def recorded(machine, with_model):
    for id, (prompt, reply) in SESSIONS.items():
        machine.talk(prompt, reply, id=id, days_ago=20)
    machine.run("sync")
    machine.embed()
    return machine


def shown(answer):
    return answer["hits"] + answer.get("nearest", [])


def sessions_shown(answer):
    return [entry.get("sessionId") for entry in shown(answer)]


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("people got charged twice", "billing"),
        ("顾客被重复收费", "billing"),
        ("my kitten refuses food and vomits", "cat"),
    ],
)
def test_other_words_and_the_other_language_lead_to_the_passage(recorded, query, id):
    first = shown(recorded.search(query))[0]
    assert first["sessionId"] == id
    assert first["byMeaning"] is True
    assert first["snippet"].startswith(SESSIONS[id][0])


def test_a_match_by_words_is_not_diluted_and_nothing_unrelated_is_near(recorded):
    (hit,) = recorded.search("docker image")["hits"]
    assert "byMeaning" not in hit
    assert shown(recorded.search("medieval Portuguese poetry")) == []


def test_what_is_not_embedded_yet_is_still_found_first_by_its_words(recorded):
    recorded.talk("The Docker daemon hangs at shutdown", "Upgrade containerd.", id="new")
    assert recorded.found("docker daemon hangs")[0] == "new"


def test_meaning_keeps_to_the_workspace_the_days_and_what_remains(recorded):
    query = "my kitten refuses food and vomits"
    recorded.talk("Hello", workspace="other")
    assert sessions_shown(recorded.search(query, workspace="other")) == []
    assert sessions_shown(recorded.search(query, "--from", recorded.clock.today().isoformat())) == []
    recorded.run("forget", "--session", "cat", "-w", recorded.workspace(), "--yes")
    assert sessions_shown(recorded.search(query)) == []
    assert sessions_shown(recorded.search("people got charged twice")) == ["billing"]


def test_a_question_to_memory_is_not_near_in_meaning_later(recorded):
    log = recorded.session(id="asked")
    log.user("Do you remember how we renewed the expired certificate of the cluster?")
    log.result(log.call("mcp__memory__memory_search", {"query": "cluster"}), '{"found":false}')
    recorded.run("sync")
    recorded.embed()
    with DirectClient(recorded.workspace(), recorded.clock) as client:
        assert "asked" not in sessions_shown(client.call("memory_search", query="上次集群证书过期是怎么续的"))


def test_a_damaged_model_falls_back_to_words_and_says_so(recorded):
    (recorded.folders.model / "network.onnx").unlink()
    answer = recorded.search("docker image")
    assert sessions_shown(answer) == ["docker"]
    assert ["meaning install" in problem["remedy"] for problem in answer["problems"]] == [True]
