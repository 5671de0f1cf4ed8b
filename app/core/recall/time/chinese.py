"""The patterns for times in Chinese. They read simplified characters and half-width digits.

Chinese has no spaces, so most lookarounds here rule out a longer word that shares a character with the time: 前天 is
not a time in 目前天气, nor 这周 in 这周围.
"""

from app.core.recall.time import chinese_readers as readers
from app.core.recall.time.grammar import ALWAYS, Grammar, Rule, days_back

_HOLIDAYS = "|".join(readers.HOLIDAYS)
_DIGIT = "[0-9一二三四五六七八九十]"
# Rules out the middle of a longer number, and an ordinal.
_NUMBER_START = "(?<![0-9.第一二三四五六七八九十百千])"
# The number of a month or a day.
_NUMBER = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
# 3, 2-3, 好几, 半, 两三, 十几
_AMOUNT = r"(?P<amount>\d{1,3}(?:\.5|[-~到至]\d{1,3})?|好?几十?|数|半|[一二两俩三仨四五六七八九十]{1,3}几?)"
# 三天, 一个半月, 两年多
_DURATION = (
    rf"{_AMOUNT} ?(?P<before_unit>[多来]?个?[多半]?) ?"
    r"(?P<unit>天|日|周|星期|礼拜|月|季度|年|小时|钟头|分钟)(?P<after_unit>[多半])?"
)
# 去年, 2026年, 二〇二六年
_YEAR = (
    r"(?P<anchor>大?前年|[今去明后]年|本年度?|上一?年"
    r"|(?:\d{4}|[〇零一二三四五六七八九]{4}"
    r"|[12]\d(?= ?年.?[^前内]?[月季半春夏秋冬初底])"  # two digits are a year only before a part of it: 25年5月
    r") ?年)"
)
_OPTIONAL_YEAR = rf"{_NUMBER_START}(?:{_YEAR}的? ?)?"
_WEEK = "(?:周|星期|礼拜)"
# 月, except in words such as 月饼 and 月薪.
_MONTH = "月(?![饼亮光球卡租薪])"
# 上个, 上上, 这一, 下个, but not the 上 of 线上 or the 下 of 一下.
_WHICH = r"(?P<anchor>(?<![以线网马晚早加路])上{1,3}|这|本|(?<![一以线])下{1,2})一?个?"
_OPTIONAL_TIME_OF_DAY = "(?:早上|早晨|上午|中午|下午|傍晚|晚上|夜里|半夜|深夜|凌晨|白天)?"
# The day after a month. Without 号 or 日, the number must not count something or begin a word such as 一直.
_DAY = (
    rf"(?P<day>{_NUMBER})"
    rf"(?: ?[号日](?![志线机楼]){_OPTIONAL_TIME_OF_DAY}"
    r"|(?![0-9个次张条台点些直起下样共般定.%a-z])(?<![月 ][一二三四五六七八九十]))"
)
# What may follow a month: 第一周, 最后一周, 下旬, 15号, or only 份.
_WITHIN_MONTH = (
    r"(?:份?的? ?(?:"
    rf"第(?P<week>[1-5一二三四五])个?{_WEEK}"
    rf"|(?P<last_week>最后一个?{_WEEK})"
    r"|(?P<part>[上中下]旬|月?[初底末]|中(?![文间断心]))"
    rf"|{_DAY}"
    r")|份)?"
)
# The groups of `_WITHIN_MONTH`, all empty, for a rule that names a whole month.
_WHOLE_MONTH = "(?P<day>)(?P<week>)(?P<last_week>)(?P<part>)"
# Things that are numbered with 号, as in 3号机.
_NUMBERED_THING = (
    "[机线楼卡位房门床球字]|窗口|端口|节点|服务器|显卡|方案|问题|选手|电池|文件|错误| ?(?:issue|pr|bug|gpu)"
)
# Characters that commonly follow a date in a sentence.
_AFTER_DATE = "[ ,?。的那当我你咱说聊讨做改提问写发跑有都早上中下晚凌之以前左是把给跟和在]"
# Things that are named after a season or a holiday, as in 春节活动.
_THEMED_THING = "(?:活动|主题|海报|皮肤|快乐|礼|促销|页面|版|树|老人|上河|晚会)"

_FIXED_PHRASES = [
    # 今天, 昨晚, 大前天下午
    Rule(
        cues="今 昨 前天 前晚 前日 前儿",
        pattern=(
            r"(?:(?<![如至当])今|昨|大{0,2}(?<![之以目当提])前)"
            rf"(?:天(?!气)|日(?![头志期])|儿个?|早上?|晚上?|晨|夜){_OPTIONAL_TIME_OF_DAY}"
        ),
        read=readers.read_named_day,
    ),
    Rule(cues="刚才", pattern="刚才", read=days_back(0, 0)),
    Rule(
        cues="最近 近期 近来 近日 这段 这阵",
        pattern=(
            "(?<![离得])(?<!离.)(?<!离..)最近(?!邻|使用|最少)"  # 最近 also means "nearest", as in 离我最近
            "(?:这?一?段时间|一阵子?)?"
            "|近期|(?<![靠附接])近[来日](?!志)|这段时间|这阵子"
        ),
        read=days_back(0, 14),
    ),
    Rule(
        cues="前些 前阵 前一阵 前段 前一段 不久",
        pattern="前些(?:天|日子|时候)|前一?阵[子儿]?|前一?段(?:时间|日子)|前不久|不久[之以]?前",
        read=days_back(2, 30),
    ),
    Rule(cues="这些天", pattern="这些天", read=days_back(0, 7)),
]

_DURATIONS = [
    # 三天前, 一个半月以前
    Rule(
        cues="前",
        pattern=rf"{_NUMBER_START}(?<!月){_DURATION}(?:左右)?[之以]?前(?![端后缀台往])",
        read=readers.read_ago,
    ),
    # 最近两周, 过去7天, 这两天
    Rule(
        cues="近 过去 这",
        pattern=rf"(?:最近|(?<![将接附])近|过去|这(?!一个?[周星礼月季]))的?这? ?{_DURATION}(?:以?[内来]|里)?",
        read=readers.read_past,
    ),
    # 一周内, 三个月以来
    Rule(
        cues="以来 内",
        pattern=rf"{_NUMBER_START}{_DURATION}(?:(?<!{_DIGIT}月)以来|[之以]?内(?![存容部核网]))",
        read=readers.read_past,
        # With more text after 内, it may be a time limit, as in 3天内过期.
        ambiguous_if=".*?(?:[之以]?内).",
    ),
    # 前两天, 前几个月
    Rule(
        cues="前",
        pattern=(
            rf"(?<![提之以目当])前 ?{_AMOUNT} ?(?P<before_unit>个?)"
            r"(?P<unit>天|日|周|星期|礼拜|月|年)(?P<after_unit>)"
        ),
        read=readers.read_preceding,
    ),
]

_CALENDAR_TIMES = [
    # 上周, 周三, 上个礼拜五, 周末
    Rule(
        cues="周 星期 礼拜",
        pattern=(
            rf"(?:{_WHICH}|(?<![每一两二三四五六七八九十几0-9圆四])(?<!每个)){_WEEK}(?![期围边报年转])"
            rf"(?:(?:的?{_WEEK})?"
            r"(?P<weekday>[1-7](?![0-9个次])|一(?![直起些共下般定样])|[二三四五六日天末])"
            rf"(?![次个志]){_OPTIONAL_TIME_OF_DAY})?"
            r"(?(anchor)|(?(weekday)|(?!)))"  # either the week or the day must be named
        ),
        read=readers.read_week,
        cycle="week",
    ),
    # 11月, 去年5月, 2026年5月4日, 6月中旬
    Rule(
        cues="月",
        pattern=rf"{_OPTIONAL_YEAR}(?<!每年)(?P<month>{_NUMBER}|元) ?{_MONTH}{_WITHIN_MONTH}",
        read=readers.read_named_month,
        cycle="year",
    ),
    # 上个月, 这个月初, 上个月15号
    Rule(cues="月", pattern=rf"{_WHICH}{_MONTH}{_WITHIN_MONTH}", read=readers.read_relative_month),
    # 月底
    Rule(
        cues="月初 月中 月底 月末",
        pattern="(?<![每个0-9])(?P<part>月[初底末]|月中旬?(?![文间断心]))",
        read=readers.read_part_of_month,
        cycle="month",
    ),
    # 15号
    Rule(
        cues="号 日",
        pattern=rf"{_NUMBER_START}(?<![a-z月])(?P<day>{_NUMBER}) ?[号日]{_OPTIONAL_TIME_OF_DAY}",
        read=readers.read_day_of_month,
        cycle="month",
        # 号 also numbers machines and rooms, especially after a single digit.
        ambiguous_if=rf"{_DIGIT}++ ?(?:日(?!$|[那当的])|号(?:{_NUMBERED_THING}))|{_DIGIT} ?号(?!$|{_AFTER_DATE})",
    ),
    # 去年, 上半年, 年初, 25年底
    Rule(
        cues="年",
        pattern=(
            rf"{_OPTIONAL_YEAR}"
            r"(?:(?P<half>[上下])半年"
            r"|(?P<part>(?:(?<![每0-9])年|(?<=年))(?:[初底末尾](?![始层级尾])|中(?![文间断心国]))))?"
            r"(?(anchor)(?![代级])|(?(half)|(?(part)|(?!))))"  # the year, the half or the part must be named
        ),
        read=readers.read_year,
        cycle="year",
    ),
    # 第三季度, 今年Q3
    Rule(
        cues="季度 年",
        pattern=rf"{_OPTIONAL_YEAR}(?:第?(?P<number>[1-4一二三四])季度|(?<=[年 ])q(?P<q_number>[1-4]))",
        read=readers.read_numbered_quarter,
        cycle="year",
    ),
    # 上个季度
    Rule(cues="季度", pattern=rf"{_WHICH}季度", read=readers.read_relative_quarter),
    # 去年夏天
    Rule(
        cues="春 夏 秋 冬",
        pattern=rf"{_OPTIONAL_YEAR}(?P<season>[春夏秋冬])[天季](?!{_THEMED_THING})",
        read=readers.read_season,
        cycle="year",
        # In the middle of a text, a season without a year may be the topic.
        ambiguous_if="(?<=.)[春夏秋冬].(?!的?时候|那)",
    ),
    # 国庆节, 去年春节假期
    Rule(
        cues=" ".join(readers.HOLIDAYS),
        pattern=rf"{_OPTIONAL_YEAR}(?<![超经通不跳])(?P<name>{_HOLIDAYS})节?+(?:假期|长假)?(?!{_THEMED_THING})",
        read=readers.read_holiday,
        cycle="year",
    ),
    # The 3 of 3到5月.
    Rule(
        cues="月",
        pattern=rf"{_OPTIONAL_YEAR}(?P<month>{_NUMBER})(?=[-~到至]{_NUMBER}月){_WHOLE_MONTH}",
        read=readers.read_named_month,
        cycle="year",
        ambiguous_if=ALWAYS,
    ),
]

GRAMMAR = Grammar(
    rules=_FIXED_PHRASES + _DURATIONS + _CALENDAR_TIMES,
    # 大概在, 自从 and 于, but not the 在 of 现在 or the 于 of 关于.
    prefix="(?:大概|大约|差不多)?(?:(?<![现存正实所])在|(?P<range_start>自从|从)|(?<![关对由至等属用基])于)? ?$",
    # 到, 至 or a dash. 和, 与 and 跟 count only if 之间 ("between") follows.
    range_separator=" ?(?:一?直?到|至|[-~—–]{1,2}|[和与跟](?=.{2,12}之间)) ?",
    suffix=(
        "(?P<since>以来|至今|到现在|到目前|开始)"
        "|(?P<before>[之以]前|前夕)"
        "|(?P<after>[之以]后)"
        "|之间|期间|的时候|那会儿?|那天|当天|那阵子?|左右|前后(?!端)"
    ),
)
