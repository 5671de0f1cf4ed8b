"""Draws Phosphor icons by name, such as "push-pin" or "push-pin-fill".

The font file comes with qtawesome, but is loaded directly: importing that package and its other fonts would take a
fifth of the app's start-up time.
"""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

from app.models.style.theme import Tone, theme

_DEVICE_PIXEL_RATIOS = (1, 2, 3)


def draw_icon(painter: QPainter, rect: QRect | QRectF, name: str, color: QColor, size: int = 16) -> None:
    """Draw an icon in the centre of `rect`."""
    painter.setFont(_icon_font(size))
    painter.setPen(color)
    painter.drawText(QRectF(rect), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, _glyph(name))


def icon(name: str, tone: Tone = "secondary", size: int = 16) -> QIcon:
    """Return an icon for a short-lived widget, such as a menu. It does not follow a change of theme."""
    result = QIcon()
    for ratio in _DEVICE_PIXEL_RATIOS:
        pixels = size * ratio
        pixmap = QPixmap(pixels, pixels)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            draw_icon(painter, pixmap.rect(), name, theme().tone(tone), pixels)
        pixmap.setDevicePixelRatio(ratio)
        result.addPixmap(pixmap)
    return result


def _glyph(name: str) -> str:
    code_point = int(_hex_code_points()[name], 16)
    return chr(code_point)


@cache
def _hex_code_points() -> dict[str, str]:
    """Return each icon's code point in the font, by the icon's name."""
    charmap = _qtawesome_file("phosphor-charmap*.json")
    return msgspec.json.decode(charmap.read_bytes(), type=dict[str, str])


@lru_cache(maxsize=64)
def _icon_font(size: int) -> QFont:
    font = QFont(_font_family())
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font


@cache
def _font_family() -> str:
    """Register the icon font with Qt, and return its family name."""
    font_file = _qtawesome_file("phosphor*.ttf")
    font_id = QFontDatabase.addApplicationFont(str(font_file))
    return QFontDatabase.applicationFontFamilies(font_id)[0]


def _qtawesome_file(pattern: str) -> Path:
    """Find a file in qtawesome's font folder without importing the package."""
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts_folder = Path(package.origin).with_name("fonts")
    return next(fonts_folder.glob(pattern))
