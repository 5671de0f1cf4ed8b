"""Gives Qt's own widgets the theme: palette, font and style sheet."""

from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from app.models.style.theme import DARK, LIGHT, Theme, Tone, faded, font, theme, use_theme

SHEET = """
QToolTip {{ color: {text}; background: {raised}; border: 1px solid {border}; padding: 4px 6px; }}
QLineEdit, QPlainTextEdit, QTextEdit {{
    color: {text}; background: {surface}; border: 1px solid {border}; border-radius: 8px; padding: 6px 8px;
    placeholder-text-color: {muted}; selection-background-color: {accent}; selection-color: {on_accent};
}}
QLineEdit:focus, QPlainTextEdit:focus, QTextEdit:focus {{ border-color: {accent}; }}
QLineEdit:disabled {{ color: {muted}; background: {sunken}; }}
QListView, QTreeView, QScrollArea {{ border: none; outline: none; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 10px; margin: 4px 0; }}
QScrollBar:horizontal {{ height: 10px; margin: 0 4px; }}
QScrollBar::handle {{ background: {handle}; border-radius: 2px; }}
QScrollBar::handle:vertical {{ min-height: 32px; margin: 0 3px; }}
QScrollBar::handle:horizontal {{ min-width: 32px; margin: 3px 0; }}
QScrollBar::handle:hover, QScrollBar::handle:pressed {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QMenu {{ color: {text}; background: {popup}; border: 1px solid {edge}; border-radius: 8px; padding: 5px; }}
QMenu::item {{ padding: 6px 20px 6px 10px; border-radius: 5px; }}
QMenu::item:selected {{ color: {accent}; background: {selected}; }}
QMenu::item:disabled {{ color: {disabled}; }}
QMenu::icon {{ left: 8px; }}
QMenu::separator {{ height: 1px; background: {border}; margin: 5px 8px; }}
QSplitter::handle {{ background: {border}; }}
QProgressBar {{ background: {border}; border: none; border-radius: 2px; min-height: 4px; max-height: 4px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 2px; }}
"""


def apply_theme(choice: str) -> None:
    """Light, dark, or with "auto" as the system is."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if choice == "dark" or (choice == "auto" and system_is_dark) else LIGHT
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(font())
    elif chosen is theme():
        return
    use_theme(chosen)
    application.setPalette(_palette(chosen))
    application.setStyleSheet(_sheet(chosen))
    for window in application.topLevelWidgets():
        window.update()


def _sheet(colors: Theme) -> str:
    named = {name: value for name in colors.__struct_fields__ if isinstance(value := getattr(colors, name), QColor)}
    named |= {"handle": faded(colors.muted, 0.45), "disabled": faded(colors.muted, 0.6)}
    codes = {name: color.name(QColor.NameFormat.HexArgb) for name, color in named.items()}
    return SHEET.format(**codes) + "".join(
        f'QLabel[tone="{tone}"] {{ color: {codes[tone]}; }}' for tone in get_args(Tone)
    )


def _palette(colors: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colors.surface, colors.surface)
    for color, roles in (
        (colors.surface, [role.Window, role.Base, role.Button]),
        (colors.sunken, [role.AlternateBase]),
        (colors.text, [role.WindowText, role.Text, role.ButtonText, role.ToolTipText]),
        (colors.muted, [role.PlaceholderText]),
        (colors.accent, [role.Highlight, role.Link, role.Accent]),
        (colors.on_accent, [role.HighlightedText]),
        (colors.raised, [role.ToolTipBase]),
    ):
        for each in roles:
            palette.setColor(each, color)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(colors.muted, 0.6))
    return palette
