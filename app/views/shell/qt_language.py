"""Shows Qt's own texts, such as the context menu of a text field, in the window's language."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QObject, QTranslator

from app.core import i18n


class QtTranslator(QTranslator):
    """Qt's Chinese translations. English needs none, because it is Qt's source language."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        self._is_installed = False

    def sync_with_language(self) -> None:
        """Install the translations if the current language is Chinese, and remove them otherwise."""
        is_chinese = i18n.language() == "zh"
        if is_chinese == self._is_installed:
            return
        if is_chinese:
            QCoreApplication.installTranslator(self)
        else:
            QCoreApplication.removeTranslator(self)
        self._is_installed = is_chinese
