"""Colours and fonts, named by role. The palette, the delegates and the graph all read them here, when they paint."""

from functools import cache
from typing import Literal

from msgspec import Struct
from PySide6.QtGui import QColor, QFont, QFontDatabase

Tone = Literal["text", "secondary", "muted", "accent", "on_accent", "green", "yellow", "withered", "soil", "danger"]
PAGE = 22
PANEL = 16
TITLE = 14
BODY = 13
CONTROL = 12
META = 11
"""Type sizes in pixels."""
CARD_RADIUS = 12
ROW_RADIUS = 8
BUTTON_RADIUS = 6
PADDING = 24
HEAT = (0.2, 0.42, 0.68, 1.0)


class Theme(Struct, frozen=True):
    dark: bool
    chrome: QColor
    surface: QColor
    sunken: QColor
    border: QColor
    text: QColor
    secondary: QColor
    muted: QColor
    accent: QColor
    on_accent: QColor
    selected: QColor
    mark: QColor
    green: QColor
    yellow: QColor
    withered: QColor
    soil: QColor
    danger: QColor
    raised: QColor
    """The chosen segment of a control."""
    popup: QColor
    edge: QColor
    """A border that must stand out: of a popup, or an empty check box."""
    well: QColor
    """Bubbles and badges."""

    def tone(self, name: Tone) -> QColor:
        color: QColor = getattr(self, name)
        return color

    @property
    def hover(self) -> QColor:
        return faded(self.text, 0.05)


_TOKENS = {
    "chrome": ("#F2F2F5", "#121317"),
    "surface": ("#FFFFFF", "#1A1B21"),
    "sunken": ("#F7F7F9", "#22242B"),
    "border": ("#E4E4EA", "#2D2F38"),
    "text": ("#1C1D24", "#E9EAEF"),
    "secondary": ("#515463", "#B0B3C0"),
    "muted": ("#696C7B", "#8F93A2"),
    "accent": ("#4F5BD5", "#939EFF"),
    "on_accent": ("#FFFFFF", "#14162B"),
    "selected": ("#EDEFFD", "#262942"),
    "mark": ("#D9DDFB", "#3B4283"),
    "green": ("#2F9461", "#5CC08A"),
    "yellow": ("#C4930F", "#E2BE55"),
    "withered": ("#A9683C", "#B9774C"),
    "soil": ("#8A7565", "#7A6A5E"),
    "danger": ("#C8372D", "#F2827A"),
    "raised": ("#FFFFFF", "#30323F"),
    "popup": ("#FFFFFF", "#22242B"),
    "edge": ("#CFD0D9", "#41444F"),
    "well": ("#F2F2F5", "#22242B"),
}
LIGHT, DARK = (Theme(dark, **{name: QColor(pair[dark]) for name, pair in _TOKENS.items()}) for dark in (False, True))
_current = LIGHT


def theme() -> Theme:
    return _current


def use_theme(chosen: Theme) -> None:
    global _current
    _current = chosen


def faded(color: QColor, opacity: float) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


def mixed(base: QColor, over: QColor, share: float) -> QColor:
    pairs = (base.red(), over.red()), (base.green(), over.green()), (base.blue(), over.blue())
    red, green, blue = (round(below + (above - below) * share) for below, above in pairs)
    return QColor(red, green, blue)


@cache
def font(size: int = BODY, bold: bool = False, mono: bool = False) -> QFont:
    """Shared between callers, so copy it before changing it."""
    made = QFont(_families(mono))
    made.setPixelSize(size)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    made.setFeature(QFont.Tag("calt"), 0)  # or -> and != are drawn as other signs
    return made


@cache
def _families(mono: bool) -> list[str]:
    system = QFontDatabase.SystemFont.FixedFont if mono else QFontDatabase.SystemFont.GeneralFont
    wanted = ("JetBrains Mono", "Cascadia Mono", "Menlo", "Consolas") if mono else ("Inter",)
    chinese = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei UI")
    latin = next(filter(QFontDatabase.hasFamily, wanted), QFontDatabase.systemFont(system).family())
    return [latin, *filter(QFontDatabase.hasFamily, chinese)]
