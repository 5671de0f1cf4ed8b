"""Qt's own texts, such as a text field's menu, in the language of the window."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QObject, QTranslator

from app.core import i18n


class QtLanguage(QTranslator):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        self._is_installed = False

    def follow(self) -> None:
        if self._is_installed != (is_chinese := i18n.language() == "zh"):
            (QCoreApplication.installTranslator if is_chinese else QCoreApplication.removeTranslator)(self)
            self._is_installed = is_chinese
