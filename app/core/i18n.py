"""The one gettext catalogue. Source strings are English."""

import gettext
import os
import sys

from app.core.resources import resource

_catalogue = gettext.NullTranslations()
_language = "en"


def use_language(choice: str) -> None:
    """Switch to "zh", "en", or with "auto" to the system's language."""
    global _catalogue, _language
    locale_name = _system_language() if choice == "auto" else choice
    if locale_name.lower().startswith("zh"):
        _language = "zh"
        _catalogue = gettext.translation("memory-calendar", resource("locale"), ["zh_CN"])
    else:
        _language = "en"
        _catalogue = gettext.NullTranslations()


def language() -> str:
    """The language in use: "zh" or "en"."""
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """Translate an English word that has several Chinese translations. `context` selects one."""
    return _catalogue.pgettext(context, message)


def N_(message: str) -> str:
    """Marks text for the catalogue that is translated later, where it is shown."""
    return message


def _system_language() -> str:
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return value
    if sys.platform == "win32":
        import ctypes
        import locale

        language_id = ctypes.windll.kernel32.GetUserDefaultUILanguage()
        return locale.windows_locale.get(language_id, "en")
    if sys.platform == "darwin":
        import subprocess

        # Programs started from the Finder get no LANG.
        return subprocess.run(["defaults", "read", "-g", "AppleLocale"], capture_output=True, text=True).stdout
    return "en"
