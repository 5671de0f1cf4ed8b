"""`report` as Markdown."""

from markdown_it import MarkdownIt

from app.core.records import Tokens
from tests.support.work import TUESDAY, Work

ENGLISH = """\
# Work report, 2027-06-10 – 2027-06-16

2 projects · 12 min active · 3 conversations · 1 commit · 7 files changed

## shop

12 min active · 2 conversations · 1 commit · 7 files changed

- **Fix the webhook** · 06-14 · Claude Code · 9 min
  - Outcome: The webhook is now idempotent.
  - Commit `7c41e9a`: Lock the order first
  - Files: `f_6.py`, `f_0.py`, `f_1.py`, `f_2.py`, `f_3.py` and 2 more
- **Why is the list slow?** · 06-15 · Cursor · 3 min

| Model | Input tokens | Output tokens | Cache read | Cache write |
| --- | ---: | ---: | ---: | ---: |
| opus | 1,200 | 50 | 900 | 0 |
| unknown (Cursor) | unknown | unknown | unknown | unknown |

## docs

under 1 min active · 1 conversation

- **Add a search box** · 06-14 · Cursor · under 1 min
  - Outcome: The site now has a search box.

Tokens: unknown (Cursor)
"""


def store_a_week(machine):
    work = Work("a").user()
    for number in (0, 1, 2, 3, 4, 5, 6, 6):
        work.edit(f"f_{number}.py")
    work.commit("7c41e9a Lock the order first").call("c", Tokens(1200, 50, 900)).wait(9).reply().store(machine, "shop")
    Work("b", TUESDAY, host="cursor").user("Why is the list slow?").wait(3).reply("Done.").store(machine, "shop")
    Work("c", host="cursor").user("Add a search box").reply("The site now has a search box.").store(machine, "docs")


def test_the_markdown_is_ready_to_paste(machine):
    store_a_week(machine)
    assert machine.run("report", "--all").out == ENGLISH


def test_the_markdown_is_in_the_users_language(machine):
    store_a_week(machine)
    machine.run("config", "language", "zh")
    text = machine.run("report", "--all", "本周").out
    assert text.startswith("# 工作报告（2027-06-14 – 2027-06-20）\n\n2 个项目 · 活跃 12 分钟 · 3 个对话 · 1 次提交")
    assert "| 未知（Cursor） | 未知 |" in text


def test_users_text_stays_text(machine):
    markup = "<img src=x> ![a](b) [c](javascript:d) *e | f"
    work = Work(host="<b>").user(f"Show {markup}").edit(f"`{markup}.py").commit(f"`<i>` # {markup}")
    work.call("c", Tokens(1), markup).reply(f"It shows `{markup}` and \x1b[31mred.").store(machine, "[a](b)")
    text = machine.run("report", "--all").out
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert html.count("&lt;img src=x&gt; ![a](b) [c](javascript:d) *e | f") == 5
    assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<i>", "<em>", "\x1b"))


def test_an_empty_report_says_so_and_advises_apart_from_it(machine):
    assert "sync" in machine.run("report").err
    Work().user().store(machine)
    output = machine.run("report", "yesterday")
    assert output.out == "# Work report, 2027-06-15\n\nNo work is recorded for this time.\n"
    assert "--all" in output.err


def test_bad_input_is_refused(machine):
    assert "not a period" in machine.run("report", "fortnightly", code=1).err
    assert "either" in machine.run("report", "week", "--from", "2027-06-01", code=1).err
    assert "Swap" in machine.run("report", "--from", "2027-06-02", "--to", "2027-06-01", code=1).err


def test_any_dates_can_be_asked_for(machine):
    Work().user().store(machine)  # The workspace's first conversation is on 2026-05-12.
    assert "Fix the webhook" in machine.run("report", "--all", "--from", "0001-01-01", "--to", "9999-12-31").out
    assert "2026-05-12 – 2027-06-15" in machine.run("report", "--all", "--to", "2027-06-15").out
    assert "No work" in machine.run("report", "--all", "--from", "9999-12-31").out
