"""Reading a query into its words."""

from datetime import date

import pytest

from app.core.recall.question.parsing import understand

TODAY = date(2026, 6, 10)


def key_words(query):
    return [word.text for word in understand(query, TODAY).key_words]


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("小说的结局", "小说"),
        ("演讲的提纲", "演讲"),
        ("访问过的页面", "访问"),
        ("顾问的报价", "顾问"),
        ("统一下载入口", "下载"),
        ("可以前往结算", "前往"),
        ("在适当时机重试", "时机"),
        ("线上回归测试", "回归"),
        ("网络干了什么以至于故事的开头丢失", "故事"),
        ("对象的过滤器", "对象"),
    ],
)
def test_asking_words_are_not_cut_out_of_real_words(query, word):
    assert word in [found.text for found in understand(query, TODAY).words]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("你还记得我们之前聊过的端口吗", ["端口"]),
        ("缓存会不会过期", ["缓存", "过期"]),
        ("帮我查一下上次说的缓存", ["缓存"]),
        ("上次那个 Redis 怎么样了来着", ["Redis"]),
        ("Do you remember the postgres port we talked about?", ["postgres", "port"]),
    ],
)
def test_asking_words_are_no_key_words(query, expected):
    assert key_words(query) == expected


@pytest.mark.parametrize(
    "query",
    [
        "5月2号我们聊了哪些话题",
        "昨天都讨论了什么内容",
        "which topics did we cover on May 2?",
        "recap yesterday's session",
    ],
)
def test_words_for_talking_name_no_topic_beside_a_day(query):
    assert understand(query, TODAY).is_only_time


def test_a_word_for_talking_is_looked_for_when_it_is_all_there_is():
    assert key_words("session history") == ["session", "history"]


def test_only_a_yearly_time_without_a_year_lacks_one():
    lacking = [
        query
        for query in ("on May 2", "on May 2, 2025", "since May", "on Monday")
        if understand(query, TODAY).lacks_year
    ]
    assert lacking == ["on May 2"]
