"""Reads Chinese numbers, both exact ones such as 二十三 and vague ones such as 十几."""

import re

from app.core.recall.time.periods import Amount

_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")}
_DIGITS |= {"〇": 0, "两": 2, "俩": 2, "仨": 3}
_AMOUNT_WORDS = {"几": Amount(2, 6), "数": Amount(2, 6), "好几": Amount(3, 8), "半": Amount(0.5, 0.5)}


def parse_number(text: str) -> int:
    """Returns the value of figures, of a number such as 二十三, or of digits in a row such as 二〇二五."""
    if text.isascii():
        return int(text)
    if "十" in text:
        before_ten, _, after_ten = text.partition("十")
        tens = parse_number(before_ten) if before_ten else 1
        ones = parse_number(after_ten) if after_ten else 0
        return tens * 10 + ones
    return int("".join(str(_DIGITS.get(digit, digit)) for digit in text))


def parse_amount(number: str, qualifiers: str) -> Amount:
    """Returns what a number such as 三, 两三 or 十几 can mean, with the words after it, such as 个半 or 多."""
    least, most = _parse_vague_number(number)
    if "半" in qualifiers:
        return Amount(least + 0.5, most + 0.5)
    if "多" in qualifiers or "来" in qualifiers:
        return Amount(least, most + _largest_excess(most))
    return Amount(least, most)


def _parse_vague_number(text: str) -> Amount:
    if text in _AMOUNT_WORDS:
        return _AMOUNT_WORDS[text]
    if text.endswith("几十"):
        return Amount(20, 90)
    if text.endswith("几"):
        # 十几 is from 11 to 19.
        tens = parse_number(text.removesuffix("几"))
        return Amount(tens + 1, tens + 9)
    if text[0].isascii():
        # Figures, which may be a range such as 2-3.
        bounds = [float(bound) for bound in re.split("[-~到至]", text)]
    elif len(text) > 1 and "十" not in text[-2:]:
        # The last two digits are alternatives, as in 两三 and 十五六.
        bounds = [parse_number(text[:-1]), parse_number(text[:-2] + text[-1])]
    else:
        bounds = [parse_number(text)]
    return Amount(min(bounds), max(bounds))


def _largest_excess(number: float) -> float:
    """Returns how much 多 or 来 can add to a number.

    二十多天 is up to 29 days, 两个多月 is up to 3 months, and 半个多月 is up to three quarters of a month.
    """
    if number % 10 == 0:
        return 9
    return 1 if number >= 1 else 0.25
