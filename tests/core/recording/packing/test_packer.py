"""How a session is divided into packs, and what is kept out of them."""

from collections import Counter

from tests.support import ClaudeLog

HOUR_MS = 3_600_000


def pack_sizes(machine):
    """Return the number of messages in each pack, in order."""
    counts = Counter(row["packageId"] for row in machine.exported())
    return list(counts.values())


def checkpoint_reasons(machine):
    return [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", "--all")["checkpoints"]]


def test_packs_end_at_a_pause_and_keep_their_id_as_they_grow(machine):
    log = machine.talk("one")
    machine.run("sync")
    first_pack_id = machine.exported()[0]["packageId"]
    log.turn("two", "OK.")
    log.time += 2 * HOUR_MS + 1
    log.turn("three", "OK.")
    assert pack_sizes(machine) == [4, 2]
    assert machine.exported()[0]["packageId"] == first_pack_id


def test_a_long_session_is_cut_before_prompts_and_a_huge_message_stays_whole(machine):
    log = machine.session()
    for number in range(70):
        log.turn(f"question {number}", "answer")
    huge = "word 中文 " * 120_000 + "needleatend"
    log.turn(huge, "OK.")
    machine.run("sync")
    assert pack_sizes(machine) == [120, 21, 1]
    assert huge in machine.texts()
    hit = machine.search("needleatend")["hits"][0]
    options = ["--cursor", hit["cursor"], "--chars", 2000]
    page = machine.ask("read", hit["packageId"], *options)
    assert "needleatend" in page["messages"][0]["text"]


def test_checkpoints_fire_once_and_survive_a_rebuild(machine):
    log = machine.session()
    for pressure in (0.3, 0.5, 0.6, 0.9, 0.95):
        log.turn("go", "on", pressure)
    log.event("compaction/end")
    log.event("compaction/end", error="failed")
    log.turn("go", "on", 0.72)
    log.turn("go", "on", 0.1)
    machine.run("sync")
    machine.run("checkpoint", "-w", machine.workspace())
    log.turn("after", "it")

    expected_reasons = ["50", "85", "compaction", "70", "manual"]
    expected_sizes = [4, 4, 2, 2, 2, 2]
    assert checkpoint_reasons(machine) == expected_reasons
    assert pack_sizes(machine) == expected_sizes
    machine.remove_cache()
    assert checkpoint_reasons(machine) == expected_reasons
    assert pack_sizes(machine) == expected_sizes


def test_the_context_window_comes_from_a_setting_where_the_log_has_none(machine):
    machine.run("config", "context-windows", "small-*=1000")
    log = ClaudeLog(machine, machine.workspace())
    log.add("user", "hi")
    log.add("assistant", "a", message={"model": "large", "usage": {"input_tokens": 900}})
    usage = {"input_tokens": 100, "cache_read_input_tokens": 650}
    log.add("assistant", "b", message={"model": "small-1", "usage": usage})
    machine.run("sync")
    assert checkpoint_reasons(machine) == ["70"]


def test_secrets_reach_no_file_and_no_output(machine):
    secret = "sk-" + "a1B2c3D4" * 5
    log = machine.session()
    log.user("x" * 45 + f" 用{secret}这个 deploy")
    log.result(log.call("bash", {"command": f"deploy --key {secret}"}), f"KEY={secret}")
    log.result(log.call("mcp__memory__memory_search", {"query": secret}), "{}")
    log.assistant(f"Using {secret}", reasoning=secret)
    log.event("session/title", title=f"Key {secret}")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())
    machine.run("sync")
    pack_id = machine.exported()[0]["packageId"]
    shown = machine.run("expand", pack_id).out + machine.run("export", "--all").out + str(machine.search("deploy"))
    assert "[REDACTED:" in shown
    assert secret[:12] not in shown
    assert machine.files_holding(secret[3:12]) == []
