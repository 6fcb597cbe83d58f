"""Finding words in a text, as they are typed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit, QWidget

from calab.gui import widgets


class FindBar(QWidget):
    def __init__(self, text: QPlainTextEdit | QTextEdit) -> None:
        super().__init__()
        self._text = text
        self.field = QLineEdit(placeholderText="Find")
        self.field.setProperty("search", True)
        self.field.textChanged.connect(lambda words: self._find_afresh())
        self.count = widgets.label(faint=True)
        buttons = [
            widgets.icon_button("chevron-up", "Previous (Shift+Return)", lambda: self.find_next(backwards=True)),
            widgets.icon_button("chevron-down", "Next (Return)", self.find_next),
            widgets.icon_button("close", "Close (Esc)", self.leave),
        ]
        self.setLayout(widgets.row((self.field, 1), self.count, *buttons, margin=6))
        self.hide()

    def open(self) -> None:
        if selected := self._text.textCursor().selectedText():
            self.field.setText(selected[:200])
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def leave(self) -> None:
        self._text.setFocus()
        self.hide()

    def find_next(self, backwards: bool = False) -> None:
        """Going round at the end."""
        words = self.field.text()
        document = self._text.document()
        flags = QTextDocument.FindFlag.FindBackward if backwards else QTextDocument.FindFlag(0)
        found = document.find(words, self._text.textCursor(), flags)
        if found.isNull():
            found = document.find(words, document.characterCount() - 1 if backwards else 0, flags)
        if found.isNull():
            self.count.setText("not found" if words else "")
            return
        self._text.setTextCursor(found)
        whole = document.toPlainText().lower()
        self.count.setText(f"{whole.count(words.lower(), 0, found.selectionEnd())} of {whole.count(words.lower())}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.find_next(backwards=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _find_afresh(self) -> None:
        """From where the present match begins, which may match still."""
        cursor = QTextCursor(self._text.document())
        cursor.setPosition(self._text.textCursor().selectionStart())
        self._text.setTextCursor(cursor)
        self.find_next()
