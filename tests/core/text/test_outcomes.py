"""The line on how a conversation ended. All replies are invented."""

import time

import pytest

from app.core.text.outcomes import OUTCOME_LENGTH, outcome_of

RESULT = "The order is now locked before the event is recorded."
CHINESE_RESULT = "回调已改为先锁订单再记录事件，并发重试不再死锁。"


@pytest.mark.parametrize(
    "reply",
    [
        "continue",
        "Committed.",
        "Done.",
        "✅ All done!",
        "Committed as `7c41e9a` and pushed to origin main.",
        "OK, the changes have been committed successfully.",
        "You're welcome! Happy coding!",
        "Let me know if you want a test for the refund path too.",
        "Would you like me to open a pull request?",
        "If you want, I can also add an index.",
        "Now let me run the linter.",
        "I'll check the refund handler next.",
        "```python\nprint('only code')\n```",
        "API Error: 529 overloaded",
        "好的",
        "好的，已提交。",
        "搞定了！",
        "代码已经提交并推送到远程仓库。",
        "不客气！还有问题随时告诉我。",
        "需要我再补一个测试吗？",
        "如果要，请确认，我会启动服务。",
        "让我看一下退款的逻辑。",
        "好的，开始执行退款模块的计划。",
        "",
    ],
)
def test_a_reply_that_tells_nothing_gives_way_to_an_earlier_one(reply):
    assert outcome_of([reply, RESULT]) == RESULT
    assert outcome_of([reply]) == ""


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (f"Done. {RESULT} Let me know if anything else fails.", RESULT),
        (f"Perfect, t{RESULT[1:]}", RESULT),
        (f"Let me read the handler.\n\nIt takes no lock at all. I'll add one.\n\n{RESULT}", RESULT),
        (f"## Result\n\n| a | b |\n|---|---|\n\n```\nI fixed nothing here.\n```\n\n- {RESULT}", RESULT),
        (f"{RESULT}\n\nNext I'll look at refunds. They share that table.", RESULT),
        (f"The handler reads the row twice in one request.\n\n## Summary\n\n{RESULT}", RESULT),
        ("**Fixed** the [retry](http://a.b) in `pay_hook.py`.", "Fixed the retry in pay_hook.py."),
        ("All 38 tests pass. The deadlock is gone.", "All 38 tests pass. The deadlock is gone."),
        ("The build still fails on Windows, e.g. with MSVC.", "The build still fails on Windows, e.g. with MSVC."),
        (f"好的，我先看一下回调。\n\n{CHINESE_RESULT}如果需要，我可以再加索引。", CHINESE_RESULT),
        ("Fixed the double charge, let me know if it comes back.", "Fixed the double charge"),
        ("已修复重复扣款，如有问题请告诉我。", "已修复重复扣款"),
        (
            "The build still fails on Windows with a linker error. I added logging.",
            "The build still fails on Windows with a linker error.",
        ),
        ("We should use Postgres for the queue.", "We should use Postgres for the queue."),
        ("我将端口改成了 8188。", "我将端口改成了 8188。"),
        ("已定位到两次四舍五入，取整规则还没定。", "已定位到两次四舍五入，取整规则还没定。"),
    ],
)
def test_the_line_is_the_replys_own_conclusion(reply, outcome):
    assert outcome_of([reply, "An earlier reply about the cache."]) == outcome


def test_a_long_sentence_is_cut_to_one_line():
    outcome = outcome_of(["Renamed the " + "module and its " * 50 + "tests."])
    assert len(outcome) <= OUTCOME_LENGTH
    assert outcome.split()[-1] in ("module…", "and…", "its…")


@pytest.mark.parametrize("piece", ["`", "[", "*a ", "- ", "ok, ", "\n", "a\n", "now ", "<a ", "已", "1"])
def test_a_huge_odd_reply_takes_little_time(piece):
    began = time.process_time()
    outcome_of([piece * 500_000] * 30)
    assert time.process_time() - began < 5
