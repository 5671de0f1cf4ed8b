"""The one gettext catalogue. Source strings are English."""

import gettext

from app.core.resources import resource
from app.core.system import platform

_catalogue = gettext.NullTranslations()
_language = "en"


def use_language(choice: str) -> None:
    """Switch to "zh", "en", or with "auto" to the system's language."""
    global _catalogue, _language
    wanted = platform.system_language() if choice == "auto" else choice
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
