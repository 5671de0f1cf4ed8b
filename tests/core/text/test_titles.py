"""Which titles say nothing, and the titles that are made from messages."""

import unicodedata

import pytest

from app.core.text.tags import choose_tags, hashtags
from app.core.text.titles import is_useless_title, title_from

DEFAULT_TITLES = [
    "New chat",
    "Untitled",
    "New session - 2026-03-02T10:00:00.000Z",
    "New Chat (2)",
    "新对话",
    "未命名会话 3",
]
REPLIES = ["Yes", "continue", "OK, go ahead.", "Yes please, do it!", "Hi there", "好的，继续吧", "请继续", "谢谢！"]
REPLIES += ["Committed.", "Done. Committed as 7c41e9a and pushed.", "已提交并推送。"]
COMMANDS_AND_PATHS = ["/clear", "/speckit.plan", "~/文档/报告.md", r"C:\code\app", "@src/a.py", "src/app/main.py"]
MARKUP = ["## User Input", "<system-reminder> The date has…", "<task>Mend it</task>"]


@pytest.mark.parametrize("title", DEFAULT_TITLES + REPLIES + COMMANDS_AND_PATHS + MARKUP)
def test_useless_titles(title):
    assert is_useless_title(title)


@pytest.mark.parametrize(
    "title",
    [
        "Tea",
        "Go",
        "IT",
        "Q3",
        "C",
        "2026",
        "茶",
        "工作",
        "🐝",
        "CI/CD",
        "#42",
        "New chat UI",
        "新对话框",
        "<div> layout",
    ],
)
def test_a_persons_short_title_stays(title):
    assert not is_useless_title(title, "Help me with the hives")


def test_a_title_cut_from_a_prompt_is_judged_with_the_prompt():
    assert is_useless_title("do it", "do it")
    assert is_useless_title("[Image #1] Why is…", "[Image #1] Why is it red?")
    assert not is_useless_title("Tea", "Tea keeps me awake")


@pytest.mark.parametrize("prompt", [*REPLIES, *COMMANDS_AND_PATHS, "2", "option B", "?", "<ide_state>a.py</ide_state>"])
def test_prompts_that_say_nothing(prompt):
    assert title_from(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "## User Input\n\n```text\nMend the hive\n```\n\nConsider the input above.",
        "# Task\nMend the hive\n## Notes\nIt leaks",
        "# Mend the hive",
        "<system-reminder>\nBe brief\n</system-reminder>\nMend the hive",
        "<task>\nMend the hive\n</task>\n<environment_details>Linux</environment_details>",
        "<command-name>/do</command-name><command-args>Mend the hive</command-args>",
        "---\nmode: agent\n---\n[Image #1] Mend the hive",
        "```python\nhive = None\n```\nMend the hive",
    ],
)
def test_headings_and_wrappers_are_skipped(prompt):
    assert title_from(prompt) == "Mend the hive"


@pytest.mark.parametrize(
    "prompt",
    ["<div> is not centred", "/review the hive", "/tmp/a.py有什么问题", "Yes, use Redis", "Привет, мир", "#bees"],
)
def test_a_prompt_that_says_something_is_its_own_title(prompt):
    assert title_from(prompt) == prompt


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_tags_are_not_cut_at_accents(form):
    prompt = unicodedata.normalize(form, "Núñez likes the café. Núñez, the café! #été")
    assert hashtags(prompt) == ["été"]
    assert set(choose_tags("", [prompt], [])) == {"été", "Núñez", "café"}


@pytest.mark.parametrize(
    "filler",
    [
        "I'll pick up the previous task.",
        "It still doesn't work",
        "Retrying.",
        "帮我提交代码",
        "接着之前的做",
        "还是报错",
    ],
)
def test_filler_makes_no_title(filler):
    assert title_from(filler) == ""


@pytest.mark.parametrize("message", ["The task queue is still broken", "提交订单还是报错", "审查代码"])
def test_filler_beside_a_topic_makes_one(message):
    assert title_from(message) == message
