"""What counts as a match, and the guesses that a miss shows."""

import pytest

from tests.agent.client import DirectClient

SESSIONS = {
    "queue": ("RabbitMQ keeps dropping the connection", "The heartbeat was too short. It is 60 seconds now."),
    "cards": ("Retry declined cards at checkout overnight", "The charge is tried again at 02:00."),
    "mail": ("Some people get the receipt twice", "The worker and the nightly job both sent it."),
    "form": ("问卷里要填邮箱和抖音号", "问卷做好了，也对接了统计后台。"),
    "city": ("The İzmir office needs its own calendar", "Added."),
}


@pytest.fixture
def recorded(machine):
    for id, (prompt, reply) in SESSIONS.items():
        machine.talk(prompt, reply, id=id, days_ago=30)
    machine.run("sync")
    return machine


def guessed(answer):
    assert answer["found"] is False
    assert answer["hits"] == []
    return [guess.get("sessionId") for guess in answer.get("nearest", [])]


def test_a_miss_shows_the_nearest_with_what_each_has_and_lacks(recorded):
    answer = recorded.search("Adyen checkout refund twice")
    assert sorted(guessed(answer)) == ["cards", "mail"]
    assert answer["reason"] == "not-found"
    by_session = {guess["sessionId"]: guess for guess in answer["nearest"]}
    assert by_session["cards"]["has"] == ["checkout"]
    assert by_session["cards"]["lacks"] == ["Adyen", "refund", "twice"]
    assert by_session["mail"]["has"] == ["twice"]
    reading = recorded.ask("read", by_session["mail"]["packageId"], "--cursor", by_session["mail"]["cursor"])
    assert reading["messages"][0]["text"] == "Some people get the receipt twice"


def test_the_command_line_sets_guesses_apart_from_the_miss(recorded):
    printed = recorded.run("search", "Adyen checkout refund", "-w", recorded.workspace()).out
    assert printed.index("Not found.") < printed.index("only guesses") < printed.index("Retry declined cards")
    assert "has: checkout · lacks: Adyen, refund" in printed


def test_a_match_has_no_guesses_and_nothing_is_near_when_nothing_is_shared(recorded):
    assert "nearest" not in recorded.search("heartbeat")
    for query in ("zeppelin", "what did people need for the zeppelin?", "量子纠缠"):
        assert "nearest" not in recorded.search(query), query


@pytest.mark.parametrize(
    "query",
    [
        "what heartbeat did Codex set for rabbitmq?",
        "did Noor fix the rabbitmq heartbeat?",
        "when did Claude retry the cards?",
        "the receipt Dana mentioned",
        "小王说的那个问卷",
        "张伟上次提的统计后台",
    ],
)
def test_a_name_on_the_side_is_no_reason_to_refuse(recorded, query):
    assert recorded.search(query)["found"] is True


def test_a_name_that_is_the_subject_is_needed(recorded):
    assert guessed(recorded.search("does Kafka drop the connection?")) == ["queue"]


@pytest.mark.parametrize("query", ["connection pooling", "zeppelin worker job", "直播的问卷"])
def test_a_few_keywords_are_no_match_if_one_was_never_said(recorded, query):
    assert len(guessed(recorded.search(query))) == 1


def test_scattered_words_are_only_a_guess(recorded):
    assert guessed(recorded.search("我们怎么对接抖音直播的")) == ["form"]


def test_a_quotation_that_is_not_there_gives_guesses_by_its_words(recorded):
    assert guessed(recorded.search('"the heartbeat was too long"')) == ["queue"]


def test_programming_words_are_found_in_the_other_language(recorded):
    recorded.talk("数据库迁移失败了，怎么回滚", "先恢复备份。", id="migration")
    assert recorded.found("database migration rollback") == ["migration"]
    assert recorded.found("连接的心跳") == ["queue"]


def test_a_dotted_capital_is_found_as_people_type_it(recorded):
    assert recorded.found("izmir") == ["city"]
    assert recorded.found("İzmir") == ["city"]


def test_there_are_five_guesses_at_most_and_one_for_a_session(recorded):
    for number in range(7):
        log = recorded.talk("the walrus sleeps", id=f"walrus-{number}")
        log.turn("the walrus wakes", "Yes.", pressure=0.9)
        log.turn("the walrus swims", "Yes.")
    guesses = guessed(recorded.search("Narwhal Orca walrus"))
    assert len(set(guesses)) == len(guesses) == 5


def test_guesses_keep_to_the_workspace_and_to_strict_days(recorded):
    recorded.talk("the walrus sleeps", workspace="other")
    assert guessed(recorded.search("Narwhal Orca walrus")) == []
    assert guessed(recorded.search("Adyen checkout refund", "--from", recorded.clock.today().isoformat())) == []


def test_a_guess_strengthens_no_note(machine):
    workspace = machine.workspace()
    (workspace / "MEMORY.md").write_text("## [P1] Stripes\n\nzebra stripes\n", encoding="utf-8")
    machine.run("tree", "init", "-w", workspace, "--yes")
    first = machine.search("Okapi Quagga zebra")["nearest"][0]["confidence"]
    assert machine.search("Okapi Quagga zebra")["nearest"][0]["confidence"] == first
    assert machine.search("zebra")["hits"][0]["confidence"] > first


def test_a_question_that_searched_memory_is_no_guess_later(recorded):
    log = recorded.session(id="asked")
    log.user("上次那个 Kubernetes 集群的证书怎么续期的？")
    search = {"query": "Kubernetes 集群", "also": ["cluster renewal"]}
    log.result(log.call("mcp__memory__memory_search", search), '{"found":false}')
    log.assistant("I found nothing on cluster renewal.")
    assert guessed(recorded.search("上次那个 Kubernetes 集群的证书怎么续期的？")) == []
    assert guessed(recorded.search("cluster renewal")) == []


@pytest.mark.parametrize("searched", ["Kubernetes", "renew the ingress"])
def test_nor_is_it_a_hit_if_the_agent_searched_for_other_words(recorded, searched):
    log = recorded.session(id="asked")
    log.user("上次 Kubernetes 的证书是怎么续期的？")
    log.result(log.call("mcp__memory__memory_search", {"query": searched}), '{"found":false}')
    assert guessed(recorded.search("证书续期")) == []


class TestOtherWordings:
    @pytest.fixture
    def client(self, recorded):
        with DirectClient(recorded.workspace(), recorded.clock) as client:
            yield client

    def test_they_find_what_the_query_does_not(self, client):
        assert client.call("memory_search", query="小票发了两遍")["found"] is False
        answer = client.call("memory_search", query="小票发了两遍", also=["duplicate invoice", "receipt sent twice"])
        assert [hit["sessionId"] for hit in answer["hits"]] == ["mail"]

    def test_poor_ones_do_not_spoil_a_good_query(self, client):
        answer = client.call("memory_search", query="rabbitmq heartbeat", also=["Zeppelin worker", "", "量子"])
        assert [hit["sessionId"] for hit in answer["hits"]] == ["queue"]

    def test_a_guess_tells_the_words_of_the_query_itself(self, client):
        answer = client.call("memory_search", query="Adyen refund", also=["Klarna Worldpay checkout"])
        assert guessed(answer) == ["cards"]
        assert answer["nearest"][0]["lacks"] == ["Adyen", "refund"]

    def test_one_may_be_a_string_and_six_are_too_many(self, client):
        assert client.call("memory_search", query="小票", also="receipt twice")["found"] is True
        assert "at most 5" in client.call("memory_search", query="小票", also=list("abcdef"))["error"]

    def test_guesses_fit_the_size_of_an_answer(self, recorded, client):
        filler = "这是一段很长的中文说明，用来把回答撑大。" * 30
        for number in range(6):
            recorded.talk(f"{filler} walrus {filler}", filler, id=f"{number:036}")
        names = " ".join(f"Narwhal{letter * 60}" for letter in "abcdefghijkl")
        text = client.text("memory_search", query=f"{names} walrus")
        assert len(text) <= 4000
        assert '"nearest"' in text
