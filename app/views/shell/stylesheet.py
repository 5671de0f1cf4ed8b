"""Applies the theme to Qt's standard widgets through the palette, the font and a style sheet."""

from typing import get_args

from msgspec.structs import asdict
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from app.models.style.theme import DARK, LIGHT, Theme, Tone, faded, font, theme, use_theme

DISABLED_TEXT_OPACITY = 0.6
SCROLL_HANDLE_OPACITY = 0.45

# A template for `str.format`. Its placeholders are the theme's colours, plus `handle` and `disabled`.
STYLE_SHEET_TEMPLATE = """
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
QMenu {{ color: {text}; background: {popup}; border: 1px solid {strong_border}; border-radius: 8px; padding: 5px; }}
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
    """Switch the whole application to the "light" or "dark" theme, or with "auto" to the one the system uses."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    colors = _resolve_theme(choice)

    is_first_call = not application.styleSheet()
    if is_first_call:
        application.setStyle("Fusion")
        application.setFont(font())
    elif colors is theme():
        return

    use_theme(colors)
    application.setPalette(_palette(colors))
    application.setStyleSheet(_style_sheet(colors))
    for window in application.topLevelWidgets():
        window.update()


def _resolve_theme(choice: str) -> Theme:
    if choice == "auto":
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    else:
        is_dark = choice == "dark"
    return DARK if is_dark else LIGHT


def _style_sheet(colors: Theme) -> str:
    codes = _color_codes(colors)
    sheet = STYLE_SHEET_TEMPLATE.format(**codes)
    # A wrapping `Label` gets its colour from these rules, through its `tone` property.
    for tone in get_args(Tone):
        sheet += f'QLabel[tone="{tone}"] {{ color: {codes[tone]}; }}'
    return sheet


def _color_codes(colors: Theme) -> dict[str, str]:
    """Return the `#AARRGGBB` code of every colour that the style sheet can name."""
    named_colors = {name: value for name, value in asdict(colors).items() if isinstance(value, QColor)}
    named_colors["handle"] = faded(colors.muted, SCROLL_HANDLE_OPACITY)
    named_colors["disabled"] = faded(colors.muted, DISABLED_TEXT_OPACITY)
    return {name: color.name(QColor.NameFormat.HexArgb) for name, color in named_colors.items()}


def _palette(colors: Theme) -> QPalette:
    roles = QPalette.ColorRole
    color_by_role = {
        roles.Window: colors.surface,
        roles.Base: colors.surface,
        roles.Button: colors.surface,
        roles.AlternateBase: colors.sunken,
        roles.WindowText: colors.text,
        roles.Text: colors.text,
        roles.ButtonText: colors.text,
        roles.ToolTipText: colors.text,
        roles.PlaceholderText: colors.muted,
        roles.Highlight: colors.accent,
        roles.Link: colors.accent,
        roles.Accent: colors.accent,
        roles.HighlightedText: colors.on_accent,
        roles.ToolTipBase: colors.raised,
    }
    palette = QPalette(colors.surface, colors.surface)
    for role, color in color_by_role.items():
        palette.setColor(role, color)

    disabled_text = faded(colors.muted, DISABLED_TEXT_OPACITY)
    for role in (roles.WindowText, roles.Text, roles.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, disabled_text)
    return palette
