"""Colours, fonts and sizes, named by role. The palette, the delegates and the graph read them when they paint."""

from functools import cache
from typing import Literal

from msgspec import Struct
from PySide6.QtGui import QColor, QFont, QFontDatabase

# The name of a `Theme` colour that text or an icon can have.
Tone = Literal["text", "secondary", "muted", "accent", "on_accent", "green", "yellow", "withered", "soil", "danger"]

# Font sizes, in pixels.
PAGE_FONT_PX = 22
PANEL_FONT_PX = 16
TITLE_FONT_PX = 14
BODY_FONT_PX = 13
CONTROL_FONT_PX = 12
META_FONT_PX = 11

# Corner radii, in pixels.
CARD_RADIUS = 12
ROW_RADIUS = 8
BUTTON_RADIUS = 6

# The space between the edge of a page, panel or dialog and its content, in pixels.
PADDING = 24

# The opacity of the accent colour at each level of the calendar's heat map.
HEAT_OPACITIES = (0.2, 0.42, 0.68, 1.0)

# Font families, in order of preference.
_TEXT_FAMILIES = ("Inter",)
_MONO_FAMILIES = ("JetBrains Mono", "Cascadia Mono", "Menlo", "Consolas")
_CHINESE_FAMILIES = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei UI")


class Theme(Struct, frozen=True):
    """The colours of the light or the dark appearance."""

    dark: bool
    # The background of the window around the pages.
    chrome: QColor
    # The background of a page.
    surface: QColor
    # The background of an area that is set into a page.
    sunken: QColor
    border: QColor
    # Text, from the most prominent to the least.
    text: QColor
    secondary: QColor
    muted: QColor
    accent: QColor
    # Text that is drawn on the accent colour.
    on_accent: QColor
    # The background of a selected item.
    selected: QColor
    # The background of text that matches a search.
    mark: QColor
    # The four stages of a note, from the highest confidence to the lowest.
    green: QColor
    yellow: QColor
    withered: QColor
    soil: QColor
    danger: QColor
    # The background of the chosen segment of a segmented control.
    raised: QColor
    popup: QColor
    # A border that must stand out, such as that of a popup or an empty check box.
    strong_border: QColor
    # The background of message bubbles and badges.
    bubble: QColor

    def tone(self, name: Tone) -> QColor:
        color: QColor = getattr(self, name)
        return color

    @property
    def hover(self) -> QColor:
        """The translucent colour that is laid over whatever is under the pointer."""
        return faded(self.text, 0.05)


LIGHT = Theme(
    dark=False,
    chrome=QColor("#F2F2F5"),
    surface=QColor("#FFFFFF"),
    sunken=QColor("#F7F7F9"),
    border=QColor("#E4E4EA"),
    text=QColor("#1C1D24"),
    secondary=QColor("#515463"),
    muted=QColor("#696C7B"),
    accent=QColor("#4F5BD5"),
    on_accent=QColor("#FFFFFF"),
    selected=QColor("#EDEFFD"),
    mark=QColor("#D9DDFB"),
    green=QColor("#2F9461"),
    yellow=QColor("#C4930F"),
    withered=QColor("#A9683C"),
    soil=QColor("#8A7565"),
    danger=QColor("#C8372D"),
    raised=QColor("#FFFFFF"),
    popup=QColor("#FFFFFF"),
    strong_border=QColor("#CFD0D9"),
    bubble=QColor("#F2F2F5"),
)

DARK = Theme(
    dark=True,
    chrome=QColor("#121317"),
    surface=QColor("#1A1B21"),
    sunken=QColor("#22242B"),
    border=QColor("#2D2F38"),
    text=QColor("#E9EAEF"),
    secondary=QColor("#B0B3C0"),
    muted=QColor("#8F93A2"),
    accent=QColor("#939EFF"),
    on_accent=QColor("#14162B"),
    selected=QColor("#262942"),
    mark=QColor("#3B4283"),
    green=QColor("#5CC08A"),
    yellow=QColor("#E2BE55"),
    withered=QColor("#B9774C"),
    soil=QColor("#7A6A5E"),
    danger=QColor("#F2827A"),
    raised=QColor("#30323F"),
    popup=QColor("#22242B"),
    strong_border=QColor("#41444F"),
    bubble=QColor("#22242B"),
)

_current = LIGHT


def theme() -> Theme:
    """Return the theme in use."""
    return _current


def use_theme(chosen: Theme) -> None:
    global _current
    _current = chosen


def faded(color: QColor, opacity: float) -> QColor:
    """Return `color` with an opacity between 0 and 1."""
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


def mixed(base: QColor, over: QColor, share: float) -> QColor:
    """Return the opaque colour between `base`, at a `share` of 0, and `over`, at a `share` of 1."""

    def mix(start: int, end: int) -> int:
        return round(start + (end - start) * share)

    red = mix(base.red(), over.red())
    green = mix(base.green(), over.green())
    blue = mix(base.blue(), over.blue())
    return QColor(red, green, blue)


@cache
def font(size: int = BODY_FONT_PX, bold: bool = False, mono: bool = False) -> QFont:
    """Return the app's font. It is shared between callers, so copy it before changing it."""
    result = QFont(_families(mono))
    result.setPixelSize(size)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    result.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    # Contextual alternates would draw "->" and "!=" as other symbols.
    result.setFeature(QFont.Tag("calt"), 0)
    return result


@cache
def _families(mono: bool) -> list[str]:
    """Return the best installed Latin family, followed by the installed Chinese ones."""
    preferred = _MONO_FAMILIES if mono else _TEXT_FAMILIES
    system_font = QFontDatabase.SystemFont.FixedFont if mono else QFontDatabase.SystemFont.GeneralFont
    system_family = QFontDatabase.systemFont(system_font).family()
    installed = (family for family in preferred if QFontDatabase.hasFamily(family))
    latin = next(installed, system_family)
    chinese = [family for family in _CHINESE_FAMILIES if QFontDatabase.hasFamily(family)]
    return [latin, *chinese]
