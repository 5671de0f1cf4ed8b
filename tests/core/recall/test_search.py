"""Searching as a person does it, from recorded logs to the hits."""

from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import DAY, time_of

# The prompt and the reply of each session, by its id.
SESSIONS = {
    "comfy": ("我想在工作站上部署 ComfyUI，用哪个端口比较好？", "用 8188，前面放 nginx 做反向代理。"),
    "redis": ("改用Redis缓存以后快多了", "好，把过期时间设成十分钟。"),
    "spell": ("冰錐的傷害設成多少？", "42 点。"),
    "code": (
        "Why does useAuthToken in src/a-b.py return null?",
        "It doesn't wait for load_user_profile. Don't cache it.",
    ),
    "cpp": ("Should this be C++ or Rust? NOT Java.", "C++17, with --no-exceptions and cmake 3.28.1."),
    "error": ('KeyError: "user_id" in handlers/login.py line 42', "The session had expired, so we chose to redirect."),
    "deploy": ("The deployment config needs a new port", "Done; the café server was restarted."),
    "cat": ("我的猫叫什么好", "叫年糕。"),
}

MEANINGFUL_FRAGMENTS = st.sampled_from(['"', "“", "”", " ", "端口", "昨天", "C++", "a_b", "the", "仔细"])
QUERY_FRAGMENTS = st.one_of(st.text(max_size=6), MEANINGFUL_FRAGMENTS)
ANY_QUERY = st.lists(QUERY_FRAGMENTS).map("".join).filter(str.strip)


@pytest.fixture
def recorded(machine):
    """A machine that has recorded `SESSIONS`, long ago."""
    for id, (prompt, reply) in SESSIONS.items():
        machine.talk(prompt, reply, id=id, days_ago=400)
    machine.run("sync")
    return machine


def test_questions_as_people_type_them(recorded):
    expected_sessions = {
        "我之前问过 ComfyUI 部署吗？": "comfy",
        "上次那个ｃｏｍｆｙｕｉ，端口是多少来着？": "comfy",
        "反向代理": "comfy",
        "redis": "redis",
        "缓存": "redis",
        "猫": "cat",
        "冰锥伤害": "spell",
        "auth token": "code",
        "use_auth_token": "code",
        "a-b.py": "code",
        "loadUserProfile": "code",
        "don't": "code",
        "C++": "cpp",
        "NOT": "cpp",
        "--no-exceptions": "cpp",
        "3.28.1": "cpp",
        'KeyError: "user_id" in handlers/signup.py line 57': "error",
        "do you remember what we choose when sessions expire?": "error",
        "CAFE servers": "deploy",
        '"the café server': "deploy",
    }
    for query, session in expected_sessions.items():
        assert recorded.found(query)[:1] == [session], query


def test_what_was_never_said_is_not_found(recorded):
    queries = [
        "上次那个 Kubernetes 部署怎么做的？",
        "kubernetes deployment config",
        "what port did we give Grafana?",
        "区块链的端口是多少",
        "火球术的伤害",
        "税务申报流程",
        "load_billing_history",
        "C#",
        '"new port config"',
    ]
    miss = {"found": False, "intensity": 3, "escalated": True, "range": None, "hits": [], "reason": "not-found"}
    for query in queries:
        answer = recorded.search(query)
        answer.pop("nearest", None)
        assert answer == miss, query


def test_a_hit_must_have_the_name_that_the_best_has(recorded):
    recorded.talk("部署到哪台机器", "部署到旧的那台。")
    assert recorded.found("ComfyUI 部署") == ["comfy"]


def test_typos_and_prefixes_are_found_on_the_deeper_retry(recorded):
    for query, id in (("comfyiu", "comfy"), ("ngin", "comfy"), ("deploymnet", "deploy")):
        answer = recorded.search(query)
        assert answer["hits"][0]["sessionId"] == id
        assert answer["escalated"] is True


def test_quotations_match_exactly(recorded):
    recorded.talk("a port that is new", id="scrambled")
    assert recorded.found('"NEW  port"') == ["deploy"]
    assert recorded.found("“反向代理”") == ["comfy"]
    assert recorded.found('"should this be"') == ["cpp"]
    assert recorded.found('"ew por"') == []


def test_the_snippet_holds_the_answer_and_reading_starts_there(machine):
    log = machine.session()
    log.turn("unrelated start", "filler. " * 300)
    log.user("Which port does the image server use?")
    log.assistant("Let me look.")
    log.assistant("It is 8188.")
    machine.run("sync")
    hit = machine.search("image server port")["hits"][0]
    assert hit["snippet"] == "Which port does the image server use? → It is 8188."
    reading = machine.ask("read", hit["packageId"], "--cursor", hit["cursor"])
    assert reading["messages"][0]["text"].startswith("Which port")


def test_the_newest_match_and_its_later_turn_are_shown(machine):
    for days in range(10, 20):
        machine.talk("staging port? staging port!", "The staging port is 8188.", days_ago=days)
    log = machine.talk("about the staging port again", "Let us keep it.", id="latest")
    log.turn("other things", "fine")
    log.turn("no, change the staging port", "It is 9000 now.")
    machine.run("sync")
    hits = machine.search("staging port")["hits"]
    latest_hit = next(hit for hit in hits if hit["sessionId"] == "latest")
    assert "9000" in latest_hit["snippet"]


def test_commands_and_edits_are_found_below_what_was_said(machine):
    log = machine.session(id="did")
    log.user("tidy up")
    log.result(log.call("bash", {"command": "docker system prune --volumes"}), "ok")
    log.result(log.call("edit", {"file_path": "scripts/start_all.sh", "new_string": "NEVER-KEPT"}), "ok")
    machine.talk("is docker prune safe?", id="said")
    machine.run("sync")
    assert machine.found("docker prune") == ["said", "did"]
    command_hit = machine.search("that prune --volumes command I ran")["hits"][0]
    assert command_hit["snippet"] == "$ docker system prune --volumes ✓"
    assert machine.found("when did we change start_all.sh") == ["did"]
    assert machine.found("start_all.sh 什么时候改过") == ["did"]
    assert machine.files_holding("NEVER-KEPT") == []


def test_time_phrases_are_preferred_and_dates_are_strict(machine):
    machine.talk("端口 端口 端口", "端口", id="old", days_ago=900)
    machine.talk("顺便说一下，那台机器的端口也换了", id="yesterday", days_ago=1)
    machine.talk("别的事", id="other", days_ago=1)
    machine.run("sync")
    day = (machine.clock.today() - timedelta(days=1)).isoformat()
    assert machine.found("端口") == ["old", "yesterday"]
    assert machine.found("昨天的端口") == ["yesterday", "old"]
    assert machine.found("端口", "--from", day, "--to", day) == ["yesterday"]
    for query in ("昨天", "what did we do yesterday?", "我们昨天聊了些什么？"):
        assert sorted(machine.found(query)) == ["other", "yesterday"]
        assert machine.search(query)["range"] == {"from": day, "to": day}


def test_a_night_turn_has_one_local_day_everywhere(machine):
    yesterday = machine.clock.today() - timedelta(days=1)
    day_before = yesterday - timedelta(days=1)
    log = machine.talk("before midnight", id="late", start=time_of(day_before, hour=23, minute=50))
    log.time += DAY // 16
    log.turn("深夜的话", "OK.")
    machine.run("sync")
    assert machine.search("昨天")["hits"][0]["time"].startswith(f"{yesterday}T01:2")
    assert machine.search("yesterday")["hits"][0]["time"].endswith("+08:00")
    periods = machine.ask("timeline", "--all")["periods"]
    messages_by_day = [(period["start"], period["messages"]) for period in periods]
    assert messages_by_day == [(str(day_before), 2), (str(yesterday), 2)]


def test_intensity_sets_the_number_of_hits(machine):
    for number in range(12):
        machine.talk(f"端口 {number}")
    machine.run("sync")

    def check(answer, *, intensity, hits):
        assert answer["intensity"] == intensity
        assert len(answer["hits"]) == hits
        assert answer["escalated"] is False

    check(machine.search("端口", "--intensity", 1), intensity=1, hits=3)
    check(machine.search("端口"), intensity=2, hits=5)
    check(machine.search("仔细回忆一下端口，别漏"), intensity=3, hits=10)
    check(machine.search("端口", "--limit", 7), intensity=2, hits=7)


def test_an_earlier_search_is_no_answer(machine):
    log = machine.session(id="asked")
    log.user("上次那个 Kubernetes 集群怎么配的？顺便把 nginx 重启")
    log.assistant("", pressure=0.6)  # a checkpoint ends the pack in the middle of the turn
    log.result(log.call("mcp__memory__memory_search", {"query": "Kubernetes 集群"}), '{"found":false}')
    log.assistant("没找到 Kubernetes 集群的记录。")
    log.event("session/title", title="Kubernetes 集群配置")
    log.user("what about the zebra?")
    log.result(log.call("mcp__memory__memory_search", {"query": "zebra"}), '{"found":true}')
    log.assistant("The zebra is called Max.")
    machine.run("sync")
    assert machine.found("Kubernetes 集群") == []
    assert machine.found('"Kubernetes"') == []
    assert machine.found("nginx 重启") == ["asked"]
    assert machine.search("zebra")["hits"][0]["snippet"] == "The zebra is called Max."


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(query=ANY_QUERY)
def test_any_text_is_a_query(recorded, query):
    answer = recorded.search(query)
    assert answer["found"] == bool(answer["hits"])


def test_last_time_alone_asks_where_things_stopped(recorded):
    log = recorded.talk("start the migration", id="latest")
    log.turn("now the second table", "Half of it is done.")
    for query in ("上次聊到哪了？", "what were we doing last time?", "Where did we leave off"):
        hit = recorded.search(query)["hits"][0]
        assert hit["sessionId"] == "latest"
        assert hit["snippet"] == "now the second table → Half of it is done."


def test_an_error_is_identified_by_the_name_in_its_quotes(machine):
    machine.talk("ModuleNotFoundError: No module named 'yaml'", "Run:\n```sh\npip install pyyaml\n```", id="yaml")
    machine.talk("it is so comfy in there")
    machine.talk("ComfyUI", id="whole")
    machine.run("sync")
    assert machine.search("No module named 'yaml'")["hits"][0]["snippet"].endswith("→ Run: pip install pyyaml")
    assert machine.found("ModuleNotFoundError: No module named 'numpy'") == []
    assert machine.found("ComfyUI") == ["whole"]


def test_confidence_breaks_a_tie_between_notes(machine):
    workspace = machine.workspace()
    (workspace / "MEMORY.md").write_text("## [P1] Red\n\nzebra stripes\n\n## [P1] Tan\n\nzebra stripes\n\n")
    machine.run("tree", "init", "-w", workspace, "--yes")
    first, second = machine.found("zebra")
    machine.run("tree", "confirm", second, "-w", workspace)
    assert machine.found("zebra") == [second, first]
