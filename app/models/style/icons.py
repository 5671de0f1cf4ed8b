"""Phosphor icons by name, such as "push-pin" or "push-pin-fill".

The font comes with qtawesome. Importing that package and its other fonts would take a fifth of the time to start.
"""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

from app.models.style.theme import Tone, theme


def draw_icon(painter: QPainter, rect: QRect | QRectF, name: str, color: QColor, size: int = 16) -> None:
    """Centred in `rect`."""
    painter.setFont(_font(size))
    painter.setPen(color)
    painter.drawText(QRectF(rect), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, _glyph(name))


def icon(name: str, tone: Tone = "secondary", size: int = 16) -> QIcon:
    """In today's theme, so only for what is short-lived, such as a menu."""
    made = QIcon()
    for scale in (1, 2, 3):
        pixmap = QPixmap(size * scale, size * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            draw_icon(painter, pixmap.rect(), name, theme().tone(tone), size * scale)
        pixmap.setDevicePixelRatio(scale)
        made.addPixmap(pixmap)
    return made


def _glyph(name: str) -> str:
    return chr(int(_characters()[name], 16))


@cache
def _characters() -> dict[str, str]:
    return msgspec.json.decode(_file("phosphor-charmap*.json").read_bytes(), type=dict[str, str])


@lru_cache(maxsize=64)
def _font(size: int) -> QFont:
    made = QFont(_family())
    made.setPixelSize(size)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return made


@cache
def _family() -> str:
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(_file("phosphor*.ttf"))))[0]


def _file(pattern: str) -> Path:
    package = find_spec("qtawesome")
    assert package and package.origin
    return next(Path(package.origin).with_name("fonts").glob(pattern))
