"""Times as people name them in Chinese. The patterns read simplified characters and half-width digits."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from app.core.recall.time import periods as spans
from app.core.recall.time.periods import Days, Grammar, Part, Rule, Unit

_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "〇": 0, "两": 2, "俩": 2, "仨": 3}
_UNITS: dict[str, Unit] = {"天": "day", "日": "day", "周": "week", "星": "week", "礼": "week"}
_UNITS |= {"月": "month", "季": "quarter", "年": "year"}
_PARTS: dict[str, Part] = {"初": "early", "头": "early", "上": "early", "中": "mid", "底": "late", "末": "late"}
_PARTS |= {"下": "late", "尾": "late"}
_BACK = {"今": 0, "本": 0, "这": 0, "昨": 1, "去": 1, "前": 2, "明": -1, "后": -2, "下": -1}

_HOLIDAYS: dict[str, Callable[[int], Days]] = {
    "元旦": lambda year: spans.days(date(year, 1, 1), 3),
    "春节": lambda year: spans.days(spans.new_moon(date(year, 1, 21)) - timedelta(days=2), 10),
    "清明": lambda year: spans.days(date(year, 4, 4), 3),
    "五一": lambda year: spans.days(date(year, 5, 1), 5),
    "端午": lambda year: spans.days(spans.new_moon(date(year, 5, 23)) + timedelta(days=2), 5),
    "暑假": lambda year: spans.months(year, 7, 2),
    "中秋": lambda year: spans.days(spans.new_moon(date(year, 8, 25)) + timedelta(days=12), 5),
    "国庆": lambda year: spans.days(date(year, 10, 1), 7),
    "双十一": lambda year: spans.days(date(year, 11, 11)),
    "圣诞": lambda year: spans.days(date(year, 12, 24), 3),
    "寒假": lambda year: Days(date(year, 1, 15), date(year, 2, 25)),
}
_HOLIDAYS |= {"过年": _HOLIDAYS["春节"], "劳动节": _HOLIDAYS["五一"], "双11": _HOLIDAYS["双十一"]}

_NUMERAL = "[0-9一二三四五六七八九十]"
_FRESH = "(?<![0-9.第一二三四五六七八九十百千])"
_NUMBER = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_AMOUNT = r"(?P<amount>\d{1,3}(?:\.5|[-~到至]\d{1,3})?|好?几十?|数|半|[一二两俩三仨四五六七八九十]{1,3}几?)"
_LENGTH = (
    rf"{_AMOUNT} ?(?P<more>[多来]?个?[多半]?) ?(?P<unit>天|日|周|星期|礼拜|月|季度|年|小时|钟头|分钟)(?P<extra>[多半])?"
)
_YEAR = (
    r"(?P<anchor>大?前年|[今去明后]年|本年度?|上一?年|"
    r"(?:\d{4}|[〇零一二三四五六七八九]{4}|[12]\d(?= ?年.?[^前内]?[月季半春夏秋冬初底])) ?年)"
)
_IN_YEAR = rf"{_FRESH}(?:{_YEAR}的? ?)?"
_WEEK = "(?:周|星期|礼拜)"
_WHICH = r"(?P<anchor>(?<![以线网马晚早加路])上{1,3}|这|本|(?<![一以线])下{1,2})一?个?"
_HOUR = "(?:早上|早晨|上午|中午|下午|傍晚|晚上|夜里|半夜|深夜|凌晨|白天)?"
_DAY = (
    rf"(?P<day>{_NUMBER})(?: ?[号日](?![志线机楼]){_HOUR}|"
    r"(?![0-9个次张条台点些直起下样共般定.%a-z])(?<![月 ][一二三四五六七八九十]))"
)
_IN_MONTH = (
    rf"(?:份?的? ?(?:第(?P<week>[1-5一二三四五])个?{_WEEK}|(?P<last>最后一个?{_WEEK})"
    rf"|(?P<part>[上中下]旬|月?[初底末]|中(?![文间断心]))|{_DAY})|份)?"
)
_NUMBERED = "[机线楼卡位房门床球字]|窗口|端口|节点|服务器|显卡|方案|问题|选手|电池|文件|错误| ?(?:issue|pr|bug|gpu)"
_GOES_ON = "[ ,?。的那当我你咱说聊讨做改提问写发跑有都早上中下晚凌之以前左是把给跟和在]"
_THING = "(?:活动|主题|海报|皮肤|快乐|礼|促销|页面|版|树|老人|上河|晚会)"


def _number(text: str) -> int:
    if text.isascii():
        return int(text)
    tens, ten, ones = text.partition("十")
    if ten:
        return (_number(tens) if tens else 1) * 10 + (_number(ones) if ones else 0)
    return int("".join(str(_DIGITS.get(digit, digit)) for digit in text))


def _amount(match: re.Match[str]) -> tuple[float, float]:
    """The least and the most that 三, 两三, 十几 or 一个半 can mean."""
    text = match["amount"]
    more = match["more"] + (match["extra"] or "")
    least: float
    most: float
    if vague := {"几": (2, 6), "数": (2, 6), "好几": (3, 8), "半": (0.5, 0.5)}.get(text):
        least, most = vague
    elif text.endswith("几十"):
        least = 20
        most = 90
    elif text.endswith("几"):
        least = _number(text[:-1]) + 1
        most = _number(text[:-1]) + 9
    elif text[0].isascii():
        ends = [float(end) for end in re.split("[-~到至]", text)]
        least = min(ends)
        most = max(ends)
    elif len(text) > 1 and "十" not in text[-2:]:  # neighbouring digits, as in 两三 and 十五六
        least, most = sorted((_number(text[:-1]), _number(text[:-2] + text[-1])))
    else:
        least = most = _number(text)
    if "半" in more:
        return least + 0.5, most + 0.5
    if "多" in more or "来" in more:
        return least, most + (9 if most % 10 == 0 else 1 if most >= 1 else 0.25)
    return least, most


def _back(word: str) -> int:
    return word.count("上") or word.count("大") + _BACK[word.lstrip("大")[0]]


def _year(match: re.Match[str], today: date) -> int | None:
    if not (text := match["anchor"]):
        return None
    if text[0] in "大前今去明后本上":
        return today.year - _past_only(_back(text))
    year = _number(text.rstrip(" 年"))
    return year + 2000 if year < 100 else year


def _past_only(back: int) -> int:
    if back < 0:
        raise ValueError(back)
    return back


def _ago(match: re.Match[str], today: date) -> Days:
    least, most = _amount(match)
    if match["unit"] in ("小时", "钟头", "分钟"):
        return spans.hours_ago(today, most / 60 if match["unit"] == "分钟" else most)
    return spans.ago(today, _UNITS[match["unit"][0]], least, most)


def _past(match: re.Match[str], today: date) -> Days:
    if match["unit"] in ("小时", "钟头", "分钟"):
        return Days(_ago(match, today).first, today)
    return spans.past(today, _UNITS[match["unit"][0]], _amount(match)[1])


def _a_while_back(match: re.Match[str], today: date) -> Days:
    """前两天 and 前几个月 lie somewhere in that stretch, and their 两 is no more exact than 几."""
    unit = _UNITS[match["unit"][0]]
    most = 7 if unit == "day" and match["amount"] in "两几" else _amount(match)[1]
    return Days(spans.past(today, unit, most).first, today - timedelta(days=1))


def _week(match: re.Match[str], today: date) -> Days:
    back = _past_only(_back(match["anchor"])) if match["anchor"] else None
    if not (name := match["weekday"]):
        return spans.period(today, "week", back or 0)
    index, count = (5, 2) if name == "末" else (6 if name in "日天" else _number(name) - 1, 1)
    span = spans.weekday(today, index, back, count)
    return span if span.first <= today or name != "末" else spans.weekday(today, index, None, count)


def _within(month: Days, match: re.Match[str]) -> Days:
    if match["day"]:
        return spans.days(month.first.replace(day=_number(match["day"])))
    if match["week"] or match["last"]:
        return spans.week_of(month, _number(match["week"]) if match["week"] else -1)
    return spans.part_of(month, _part(match))


def _part(match: re.Match[str]) -> Part | None:
    return _PARTS[match["part"].lstrip("年月")[0]] if match["part"] else None


def _named_month(match: re.Match[str], today: date) -> Days:
    month = 1 if match["month"] == "元" else _number(match["month"])
    return spans.yearly(today, _year(match, today), lambda year: _within(spans.months(year, month), match))


def _relative_month(match: re.Match[str], today: date) -> Days:
    return _within(spans.period(today, "month", _past_only(_back(match["anchor"]))), match)


def _part_of_year(match: re.Match[str], today: date) -> Days:
    def in_year(year: int) -> Days:
        if match["half"]:
            return spans.months(year, 1 if match["half"] == "上" else 7, 6)
        # 年初 and 年底 are nearer to the turn of the year than a third of it.
        first, count = {None: (1, 12), "early": (1, 3), "mid": (5, 4), "late": (11, 2)}[_part(match)]
        return spans.months(year, first, count)

    return spans.yearly(today, _year(match, today), in_year)


def _quarter(match: re.Match[str], today: date) -> Days:
    first = 3 * _number(match["number"] or match["q"]) - 2
    return spans.yearly(today, _year(match, today), lambda year: spans.months(year, first, 3))


def _season(match: re.Match[str], today: date) -> Days:
    index = "春夏秋冬".index(match["season"])
    year = _year(match, today)
    if year and index == 3 and today.month <= 2 and match["anchor"][0] in "大前今去":
        year -= 1  # this winter began last year
    return spans.yearly(today, year, lambda year: spans.season(year, index))


_RULES = [
    Rule(
        "今 昨 前天 前晚 前日 前儿",
        rf"(?:(?<![如至当])今|昨|大{{0,2}}(?<![之以目当提])前)"
        rf"(?:天(?!气)|日(?![头志期])|儿个?|早上?|晚上?|晨|夜){_HOUR}",
        lambda match, today: spans.days(
            today - timedelta(days=_back(match[0])), 2 if re.match("昨.?[晚夜]", match[0]) else 1
        ),
    ),
    Rule("刚才", "刚才", spans.days_back(0, 0)),
    Rule(
        "最近 近期 近来 近日 这段 这阵",
        "(?<![离得])(?<!离.)(?<!离..)最近(?!邻|使用|最少)"
        "(?:这?一?段时间|一阵子?)?|近期|(?<![靠附接])近[来日](?!志)|这段时间|这阵子",
        spans.days_back(0, 14),
    ),
    Rule(
        "前些 前阵 前一阵 前段 前一段 不久",
        "前些(?:天|日子|时候)|前一?阵[子儿]?|前一?段(?:时间|日子)|前不久|不久[之以]?前",
        spans.days_back(2, 30),
    ),
    Rule("这些天", "这些天", spans.days_back(0, 7)),
    Rule("前", rf"{_FRESH}(?<!月){_LENGTH}(?:左右)?[之以]?前(?![端后缀台往])", _ago),
    Rule(
        "近 过去 这", rf"(?:最近|(?<![将接附])近|过去|这(?!一个?[周星礼月季]))的?这? ?{_LENGTH}(?:以?[内来]|里)?", _past
    ),
    Rule(
        "以来 内",
        rf"{_FRESH}{_LENGTH}(?:(?<![0-9一二三四五六七八九十]月)以来|[之以]?内(?![存容部核网]))",
        _past,
        doubt=".*?(?:[之以]?内).",
    ),
    Rule(
        "前",
        rf"(?<![提之以目当])前 ?{_AMOUNT} ?(?P<more>个?)(?P<unit>天|日|周|星期|礼拜|月|年)(?P<extra>)",
        _a_while_back,
    ),
    Rule(
        "周 星期 礼拜",
        rf"(?:{_WHICH}|(?<![每一两二三四五六七八九十几0-9圆四])(?<!每个)){_WEEK}(?![期围边报年转])"
        rf"(?:(?:的?{_WEEK})?(?P<weekday>[1-7](?![0-9个次])|一(?![直起些共下般定样])|[二三四五六日天末])"
        rf"(?![次个志]){_HOUR})?"
        r"(?(anchor)|(?(weekday)|(?!)))",
        _week,
        "week",
    ),
    Rule("月", rf"{_IN_YEAR}(?<!每年)(?P<month>{_NUMBER}|元) ?月(?![饼亮光球卡租薪]){_IN_MONTH}", _named_month, "year"),
    Rule("月", rf"{_WHICH}月(?![饼亮光球卡租薪]){_IN_MONTH}", _relative_month),
    Rule(
        "月初 月中 月底 月末",
        "(?<![每个0-9])(?P<part>月[初底末]|月中旬?(?![文间断心]))",
        lambda match, today: spans.latest_part(today, "month", _part(match)),
        "month",
    ),
    Rule(
        "号 日",
        rf"{_FRESH}(?<![a-z月])(?P<day>{_NUMBER}) ?[号日]{_HOUR}",
        lambda match, today: spans.day_of_month(today, _number(match["day"])),
        "month",
        # 3号 numbers machines and rooms as well, above all with one digit.
        doubt=rf"{_NUMERAL}++ ?(?:日(?!$|[那当的])|号(?:{_NUMBERED}))|{_NUMERAL} ?号(?!$|{_GOES_ON})",
    ),
    Rule(
        "年",
        rf"{_IN_YEAR}(?:(?P<half>[上下])半年|"
        r"(?P<part>(?:(?<![每0-9])年|(?<=年))(?:[初底末尾](?![始层级尾])|中(?![文间断心国]))))?"
        r"(?(anchor)(?![代级])|(?(half)|(?(part)|(?!))))",
        _part_of_year,
        "year",
    ),
    Rule("季度 年", rf"{_IN_YEAR}(?:第?(?P<number>[1-4一二三四])季度|(?<=[年 ])q(?P<q>[1-4]))", _quarter, "year"),
    Rule(
        "季度",
        rf"{_WHICH}季度",
        lambda match, today: spans.period(today, "quarter", _past_only(_back(match["anchor"]))),
    ),
    Rule(
        "春 夏 秋 冬",
        rf"{_IN_YEAR}(?P<season>[春夏秋冬])[天季](?!{_THING})",
        _season,
        "year",
        doubt="(?<=.)[春夏秋冬].(?!的?时候|那)",
    ),
    Rule(
        " ".join(_HOLIDAYS),
        rf"{_IN_YEAR}(?<![超经通不跳])(?P<name>{'|'.join(_HOLIDAYS)})节?+(?:假期|长假)?(?!{_THING})",
        lambda match, today: spans.yearly(today, _year(match, today), _HOLIDAYS[match["name"]]),
        "year",
    ),
    # The first end of 3到5月.
    Rule(
        "月",
        rf"{_IN_YEAR}(?P<month>{_NUMBER})(?=[-~到至]{_NUMBER}月)(?P<day>)(?P<week>)(?P<last>)(?P<part>)",
        _named_month,
        "year",
        doubt="",
    ),
]

GRAMMAR = Grammar(
    _RULES,
    lead="(?:大概|大约|差不多)?(?:(?<![现存正实所])在|(?P<opens>自从|从)|(?<![关对由至等属用基])于)? ?$",
    joint=" ?(?:一?直?到|至|[-~—–]{1,2}|[和与跟](?=.{2,12}之间)) ?",
    tail="(?P<since>以来|至今|到现在|到目前|开始)|(?P<before>[之以]前|前夕)|(?P<after>[之以]后)"
    "|之间|期间|的时候|那会儿?|那天|当天|那阵子?|左右|前后(?!端)",
)
