"""The text editor for rules: highlighting, line numbers, indentation, and a mark on the line of an error."""

import re
from collections.abc import Iterator
from typing import cast

from pygments.lexers import get_lexer_by_name
from pygments.token import Token, is_token_subtype
from PySide6.QtCore import QEvent, QMimeData, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextFormat,
    QTextLayout,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from calab.gui import theme
from calab.rules.languages import language_of_text

INDENT = "    "
MOST_HIGHLIGHTED = 100_000
"""Characters. Longer texts are tables of data, and colouring them would make typing slow."""

_TOKEN_COLOURS = [
    (Token.Comment, "faint"),
    (Token.String, "string"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Number, "number"),
    (Token.Name.Decorator, "name"),
    (Token.Name.Function, "name"),
]


class Editor(QPlainTextEdit):
    wants_to_find = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Rule text")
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
        self.error_line = line
        marks = []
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

    def event(self, event: QEvent) -> bool:
        is_offered = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_offered and cast(QKeyEvent, event).matches(QKeySequence.StandardKey.Find):  # elsewhere that is Follow
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        key = event.key()
        before = cursor.block().text()[: cursor.positionInBlock()]
        if event.matches(QKeySequence.StandardKey.Find):
            self.wants_to_find.emit()
        elif self.isReadOnly():
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.insertPlainText("\n" + _indent_after(before))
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
        cursor = self.textCursor()
        document = self.document()
        block = document.findBlock(cursor.selectionStart())
        end = cursor.selectionEnd()
        if cursor.hasSelection():
            end -= 1  # a selection that ends at the start of a line leaves that line alone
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
        text = self.source()
        if len(text) > MOST_HIGHLIGHTED:
            return
        document = self.document()
        block = document.firstBlock()
        for spans in _coloured_lines(text):
            if block.isValid():
                block.layout().setFormats(spans)
                block = block.next()
        document.markContentsDirty(0, document.characterCount())
        self._recolour.stop()

    def _fit_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance("9" * max(2, len(str(self.blockCount())))) + 18
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(self.contentsRect().x(), self.contentsRect().y(), width, self.contentsRect().height())

    def paint_line_numbers(self, gutter: QWidget) -> None:
        with QPainter(gutter) as painter:
            painter.fillRect(gutter.rect(), theme.current.base)
            painter.setFont(self.font())
            block = self.firstVisibleBlock()
            while block.isValid():
                top = self.blockBoundingGeometry(block).top() + self.contentOffset().y()
                if top >= self.height():
                    break
                number = block.blockNumber() + 1
                painter.setPen(theme.current.error if number == self.error_line else theme.current.faint)
                painter.drawText(QRect(0, int(top), gutter.width() - 8, 99), Qt.AlignmentFlag.AlignRight, str(number))
                block = block.next()


def _indent_after(line: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    if line.lstrip().startswith("return"):
        indent = indent.removesuffix(INDENT)
    if line.rstrip().endswith((":", "{")):
        indent += INDENT
    return indent


def _coloured_lines(text: str) -> Iterator[list[QTextLayout.FormatRange]]:
    """For each line, the spans that have a colour."""
    lexer = get_lexer_by_name(language_of_text(text).lexer)
    spans: list[QTextLayout.FormatRange] = []
    column = 0
    for _, token, value in lexer.get_tokens_unprocessed(text + "\n"):
        colour = next((colour for kind, colour in _TOKEN_COLOURS if is_token_subtype(token, kind)), None)
        for number, part in enumerate(value.split("\n")):
            if number:
                yield spans
                spans = []
                column = 0
            length = len(part.encode("utf-16-le", "replace")) // 2  # as Qt counts
            if colour:
                span = QTextLayout.FormatRange()
                span.start = column
                span.length = length
                span.format.setForeground(QColor(getattr(theme.current, colour)))
                spans.append(span)
            column += length


class _Gutter(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        self._editor.paint_line_numbers(self)
