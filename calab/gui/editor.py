"""The text editor for rules: highlighting, line numbers, indentation, and a mark on the line of an error."""

import re
from typing import Any

from pygments.lexers.javascript import JavascriptLexer
from pygments.lexers.python import PythonLexer
from pygments.token import Token
from PySide6.QtCore import QEvent, QMimeData, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextCursor, QTextFormat, QTextLayout
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QWidget

from calab.gui import theme
from calab.rules.golly.notation import looks_like_rulestring

INDENT = "    "
MOST_HIGHLIGHTED = 100_000
"""Characters. Longer texts are tables of data, and colouring them would make typing slow."""

_TOKEN_COLOURS: list[tuple[Any, str]] = [
    (Token.Comment, "faint"),
    (Token.String, "string"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Number, "number"),
    (Token.Name.Decorator, "name"),
    (Token.Name.Function, "name"),
]


def language_of(text: str) -> str:
    """The suffix that a text should have: a WebCA program pasted over a Python rule is still JavaScript."""
    if re.match(r"\s*(#.*\s+)*@RULE\b", text) or ("\n" not in text.strip() and looks_like_rulestring(text)):
        return ".rule"
    python = re.search(r"^[ \t]*def \w+\(.*:|^[ \t]*def \w+\($|^from calab\b|^import calab\b", text, re.M)
    return ".js" if not python and re.search(r"\bfunction\s*[\w$]*\s*\(", text) else ".py"


class Editor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Rule text")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFont(theme.mono())
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(INDENT))
        self.error_line: int | None = None
        self._gutter = _Gutter(self)
        self._recolour = QTimer(self, singleShot=True, interval=30)
        self._recolour.timeout.connect(self._highlight)
        self.document().contentsChange.connect(lambda *change: self._recolour.start())
        self.blockCountChanged.connect(self._fit_gutter)
        self.updateRequest.connect(lambda *request: self._gutter.update())
        self._fit_gutter()

    def source(self) -> str:
        """The text exactly: `toPlainText` would turn no-break spaces into plain ones."""
        return self.document().toRawText().replace("\u2029", "\n")

    def mark_error(self, line: int | None) -> None:
        self.error_line, marks = line, []
        if line and (block := self.document().findBlockByNumber(line - 1)).isValid():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(block)
            mark.cursor.setPosition(block.position() + block.length() - 1, QTextCursor.MoveMode.KeepAnchor)
            mark.format.setBackground(QColor(theme.current.error_back))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
            self.setTextCursor(QTextCursor(block))
        self.setExtraSelections(marks)
        self._gutter.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor, key = self.textCursor(), event.key()
        before = cursor.block().text()[: cursor.positionInBlock()]
        if self.isReadOnly():
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            indent = before[: len(before) - len(before.lstrip())]
            if before.lstrip().startswith("return"):
                indent = indent.removesuffix(INDENT)
            self.insertPlainText("\n" + indent + INDENT * before.rstrip().endswith((":", "{")))
            self.ensureCursorVisible()
        elif key == Qt.Key.Key_Backtab or (key == Qt.Key.Key_Tab and cursor.hasSelection()):
            self._shift_lines(inwards=key == Qt.Key.Key_Tab)
        elif key == Qt.Key.Key_Tab:
            self.insertPlainText(INDENT[len(before) % len(INDENT) :])
        elif key == Qt.Key.Key_Backspace and not cursor.hasSelection() and before.endswith(INDENT) and before.isspace():
            self._shift_lines(inwards=False)
        else:
            super().keyPressEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return not source.hasUrls() and source.hasText()  # a dropped file is the window's to open

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_recolour"):
            self._recolour.start()
            self.mark_error(self.error_line)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()

    def _shift_lines(self, inwards: bool) -> None:
        cursor, document = self.textCursor(), self.document()
        block, end = document.findBlock(cursor.selectionStart()), cursor.selectionEnd() - cursor.hasSelection()
        last = document.findBlock(end).blockNumber()
        cursor.beginEditBlock()
        while block.isValid() and block.blockNumber() <= last:
            line = QTextCursor(block)
            if inwards:
                line.insertText(INDENT)
            elif spaces := re.match(r"\t| {1,4}", block.text()):
                line.setPosition(block.position() + spaces.end(), QTextCursor.MoveMode.KeepAnchor)
                line.removeSelectedText()
            block = block.next()
        cursor.endEditBlock()

    def _highlight(self) -> None:
        """The whole text at once, since a docstring's colour depends on lines far above."""
        text, document = self.source(), self.document()
        if len(text) > MOST_HIGHLIGHTED:
            return
        lexer = JavascriptLexer() if language_of(text) == ".js" else PythonLexer()
        block, column, spans = document.firstBlock(), 0, list[QTextLayout.FormatRange]()
        for _, token, value in lexer.get_tokens_unprocessed(text + "\n"):
            colour = next((colour for kind, colour in _TOKEN_COLOURS if token in kind), None)
            for number, part in enumerate(value.split("\n")):
                if number and block.isValid():
                    block.layout().setFormats(spans)
                    block, column, spans = block.next(), 0, []
                length = len(part.encode("utf-16-le", "replace")) // 2
                if colour:
                    span = QTextLayout.FormatRange()
                    span.start, span.length = column, length
                    span.format.setForeground(QColor(getattr(theme.current, colour)))
                    spans.append(span)
                column += length
        document.markContentsDirty(0, document.characterCount())
        self._recolour.stop()

    def _fit_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance("9" * max(2, len(str(self.blockCount())))) + 18
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())

    def paint_line_numbers(self, gutter: QWidget) -> None:
        with QPainter(gutter) as painter:
            painter.fillRect(gutter.rect(), theme.current.base)
            painter.setFont(self.font())
            block = self.firstVisibleBlock()
            while (
                block.isValid()
                and (top := self.blockBoundingGeometry(block).top() + self.contentOffset().y()) < self.height()
            ):
                number = block.blockNumber() + 1
                painter.setPen(theme.current.error if number == self.error_line else theme.current.faint)
                painter.drawText(QRect(0, int(top), gutter.width() - 8, 99), Qt.AlignmentFlag.AlignRight, str(number))
                block = block.next()


class _Gutter(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        self._editor.paint_line_numbers(self)
