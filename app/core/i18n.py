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
    wanted = _system_language() if choice == "auto" else choice
    _language = "zh" if wanted.lower().startswith("zh") else "en"
    if _language == "zh":
        _catalogue = gettext.translation("memory-calendar", resource("locale"), ["zh_CN"])
    else:
        _catalogue = gettext.NullTranslations()


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """For an English word that has several Chinese translations."""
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

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "en")
    if sys.platform == "darwin":
        import subprocess

        # Programs started from the Finder get no LANG.
        return subprocess.run(["defaults", "read", "-g", "AppleLocale"], capture_output=True, text=True).stdout
    return "en"
