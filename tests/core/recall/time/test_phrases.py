"""Time phrases in Chinese and English, and the days they mean."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.core.clock import DayRange
from app.core.recall.time.phrases import find_time_phrase

TODAY = date(2026, 12, 18)  # a Friday

# Each line is "text | text | … = first day, last day". A single day is given once, and the default year is 2026.
# Where the phrase is only part of a text, it is in brackets.
PHRASES = """
今天 | 今早 | 今天下午 | [刚才]说的 | today | this morning | [Today's] plan | earlier today = 12-18
昨天 | [昨天]聊了什么 | 我[在昨天]改的 | yesterday | [yesterday afternoon] we | 改bug[昨天]的 | 17号 = 12-17
昨晚 | 昨天晚上 | last night | 3小时前 | two hours ago | past 24 hours = 12-17 12-18
前天 | 两天前 | the day before yesterday | 周三 | 这周三 | 本周3 | last Wednesday | on Wed = 12-16
大前天 | 3天前 | ３天前 | 三天之前 | 3 days ago | three days back | 15号 | [15号]那个 | 十五號 | on the 15th = 12-15
前几天 | 前两天 | 前幾天 | the other day = 12-11 12-17
这两天 = 12-16 12-18
最近 | [最近]的改动 | recently | 最近两周 | the last two weeks = 12-04 12-18
最近一周 | 过去7天 | 近七天 | 一周内 | in the past week | in the last week = 12-11 12-18
past 10 days | over the last 10 days = 12-08 12-18
上周 | 上个星期 | 上週 | [上周]一直在改 | [上周]三次失败 | last week | 今天想问[上周]的事 = 12-07 12-13
上上周 | the week before last = 11-30 12-06
上周三 | 上星期三 | 上周的周三 | Wednesday last week | 上週三下午 = 12-09
上个礼拜五 | 上個禮拜五 | last Friday = 12-11
这周 | 本周 | 这一周 | this week | earlier this week = 12-14 12-20
周末 | 上周末 | 上个周末 | last weekend | over the weekend = 12-12 12-13
星期天 | 周日 | on Sunday = 12-13
on Monday | 礼拜一 | [Monday's] bug = 12-14
上个月 | 上月 | [上个月] ComfyUI 端口 | last month | 11月 | 十一月份 | in November | in Nov | 2026-11 = 11-01 11-30
上月底 | 上个月月底 | 月底 | 11月下旬 | late November | the end of last month = 11-21 11-30
月初 | 这个月初 | early December | the start of the month = 12-01 12-10
上个月15号 | 11月15 | Nov. 15 | on 11/15 | 15/11/2026 | 11/15/2026 | 15.11.2026 = 11-15
三个月前 | 3个月以前 | [大概三个月前]的冰锥 | 3 months ago | about three months ago = 09-03 10-03
半年前 | half a year ago = 05-13 07-24
两三天前 | 2-3天前 | two or three days ago | a couple of days ago = 12-15 12-16
俩月前 | 兩個月前 = 10-03 11-02
一个半月前 | a month and a half ago = 10-19 11-18
十几天前 = 11-29 12-07
a couple of weeks ago | 两三周前 = 11-24 12-07
a week ago | 一周前 | 一个礼拜前 = 12-08 12-14
去年 | last year | in 2025 | 2025年 | 二〇二五年 = 2025-01-01 2025-12-31
前年 | the year before last = 2024-01-01 2024-12-31
去年夏天 | summer 2025 | in the summer of 2025 | summer last year = 2025-06-01 2025-08-31
last summer | 今年夏天 | 夏天的时候 | during the summer = 06-01 08-31
last winter | 去年冬天 = 2025-12-01 02-28
去年年底 | 去年底 | 25年底 = 2025-11-01 2025-12-31
年初 | 今年年初 | Q1 | 一季度 = 01-01 03-31
上半年 | the first half of 2026 | H1 2026 = 01-01 06-30
第三季度 | Q3 | in Q3 2026 | 2026Q3 | 上个季度 | last quarter | 今年Q3 | the third quarter = 07-01 09-30
5月4号 | 五月四日 | ５月４日 | 5 月 4 日 | 2026-05-04 | 2026/5/4 | 2026.5.4 | ２０２６－０５－０４ | 20260504 = 05-04
May 4th | may 4 | on the 4th of May | Monday, May 4, 2026 | 2026年5月4日 | 2026-05-04T10:30 | 看[2026-05-04]的 = 05-04
12月25号 | December 25 = 2025-12-25
2月29日 | Feb 29 = 2024-02-29
31号 = 10-31
去年5月 | May 2025 | 25年5月 | May last year | in May, 2025 = 2025-05-01 2025-05-31
2026年3月 | 3月 | in March | last March | what broke [in march]? | this March = 03-01 03-31
last December = 2025-12-01 2025-12-31
4 May 2023 | May 4, 2023 = 2023-05-04
on 8th December, 2023 = 2023-12-08
early June | 6月初 | 六月上旬 = 06-01 06-10
mid-June | mid June | 6月中旬 | in the middle of June = 06-11 06-20
first week of August 2023 | in the first week of August 2023 | 2023年8月第一周 = 2023-08-01 2023-08-07
the last week of August | 8月最后一周 = 08-25 08-31
国庆 | 國慶節 | [国庆期间]做的 | 10月1号到7号 | October 1-7 | 1-7 October | from Oct 1 to Oct 7 = 10-01 10-07
元旦 = 01-01 01-03
春节 | 过年的时候 = 02-15 02-24
last Christmas = 2025-12-24 2025-12-26
3月到5月 | 从3月至5月 | 3到5月 | 3-5月 | 3月和5月之间 | between March and May | from March to May = 03-01 05-31
去年3月到5月 | between March and May 2025 = 2025-03-01 2025-05-31
去年11月到2月 | November 2025 to February = 2025-11-01 02-28
上周一到周三 | 12月7日~12月9日 | 2026-12-07 to 2026-12-09 | 2026/12/7-2026/12/9 = 12-07 12-09
since March | 3月以来 | 从3月到现在 | 从三月到今天 = 03-01 12-18
since Monday | 周一至今 = 12-14 12-18
the week before August 10 | on Sunday, or [in the week before 10 August 2026] = 08-03 08-09
the day before May 5 | on the evening of 4 May = 05-04
国庆之前 | before October 1 = 09-01 10-01
"""

# Texts that name no time that can be searched, separated by " | " or by line ends.
NOT_TIMES = """
may I ask | this may be wrong | step 4 may fail | may 2 threads share it | march forward | ask April | in Spring Boot
port 2024 | listening on 2024 | in 2048 steps | in 2000 ms | 3/4 of the rows | in 3/4 | last time
the last day of a sprint | 版本3.5 | 上次 | 一号机 | 在3号机上 | 2号线 | 3个月的试用期 | 每周三 | 每个月 | 周期
这周围 | 最近邻 | 离我最近的 | 今日头条
下周三 | 明年3月 | 下个月 | next Monday | next March | every Monday | 提前三天 | 三天后
保留30天 | 目前天气 | 春节活动页面
logs/2026-05-04/a.txt | backup_2026-05-04.tar | v2026.5.4 | report-2026-05-04 | 2026-05-04.md | date.today() | last_week
docs/5月/总结.md | Q4_K_M | least recently used | fall back | the 3rd argument | sat down | order 20260504 | 一周三次
2月30日 | 13月 | 2026-13-45 | 2026-02-30 | February 30 | 31 April 2025 | 45号 | 1949年10月1日 | 99999999 days ago
哪一年前往 | 《我的暑假》 | "last week" | 搜“昨天” | 缓存在3天内过期 | how are you
"""


def day(text):
    has_year = len(text) > len("12-18")
    return date.fromisoformat(text if has_year else f"2026-{text}")


def phrase_cases():
    """Returns each text of `PHRASES` with the days that it means."""
    cases = []
    for line in PHRASES.strip().splitlines():
        texts, dates = line.split(" = ")
        ends = dates.split()
        days = DayRange(day(ends[0]), day(ends[-1]))
        cases += [(text, days) for text in texts.split(" | ")]
    return cases


@pytest.mark.parametrize(("marked", "days"), phrase_cases())
def test_phrase(marked, days):
    text = marked.replace("[", "").replace("]", "")
    expected_words = marked.split("[")[-1].split("]")[0]
    phrase = find_time_phrase(text, TODAY)
    assert phrase
    assert text[phrase.start : phrase.end] == expected_words
    assert phrase.days == days


@pytest.mark.parametrize("text", NOT_TIMES.strip().replace("\n", " | ").split(" | "))
def test_not_a_time(text):
    assert find_time_phrase(text, TODAY) is None


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("上个月", "2026-12-01", "2026-12-31"),
        ("上周", "2026-12-21", "2026-12-27"),
        ("年底", "2026-11-01", "2026-12-31"),
        ("今年冬天", "2026-12-01", "2027-02-28"),
        ("last winter", "2025-12-01", "2026-02-28"),
        ("last weekend", "2026-12-26", "2026-12-27"),
        ("12月30号到1月1号", "2026-12-30", "2027-01-01"),
    ],
)
def test_across_the_new_year(text, first, last):
    phrase = find_time_phrase(text, today=date(2027, 1, 2))
    assert phrase.days == DayRange(day(first), day(last))


def vocabulary():
    """Returns the English words and Chinese characters of `PHRASES`, with two extreme numbers and a space."""
    words = {"0", "999", " "}
    for text, _days in phrase_cases():
        words.update(text.split() if text.isascii() else text)
    return sorted(words)


SEPARATOR = st.sampled_from(["", " "])
WORD_LIST = st.lists(st.sampled_from(vocabulary()), max_size=8)
SHUFFLED_PHRASE = st.builds(str.join, SEPARATOR, WORD_LIST)


@settings(max_examples=500, deadline=None, derandomize=True, database=None)
@given(st.text() | SHUFFLED_PHRASE, st.dates())
def test_any_text_is_safe(text, today):
    if phrase := find_time_phrase(text, today):
        assert 0 <= phrase.start < phrase.end <= len(text)
        assert phrase.days.first <= phrase.days.last
