"""pyqtgraph, in the app's colours. It is slow to import, so panels import this module when first shown."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import pyqtgraph
from PySide6.QtCore import QEvent

from calab.gui import theme, widgets


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(background=None, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setMinimumSize(100, 60)
        self.getAxis("left").setWidth(40)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=0, hideOverlappingLabels=True)
            self.getAxis(side).tickStrings = lambda values, scale, spacing: [
                widgets.brief(value, 5) for value in values
            ]
        self.curves: dict[str, Any] = {}
        self._legend = self.addLegend(offset=(4, 1), verSpacing=-7)
        self._colour()

    def show_curves(self, x: Sequence[float], series: Mapping[str, tuple[str, Sequence[float]]]) -> None:
        """`series` gives each name its colour and its values."""
        if list(series) != list(self.curves):
            self.clear()
            self._legend.setColumnCount(2 if len(series) > 4 else 1)
            self.curves = {name: self.plot(name=html.escape(name) if len(series) > 1 else None) for name in series}
        for name, (colour, values) in series.items():
            self.curves[name].setData(x, values, pen=colour)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and "_legend" in vars(self):
            self._colour()

    def _colour(self) -> None:
        self.setBackground(theme.current.window)
        self._legend.setLabelTextColor(theme.current.text)
        self.clear()
        self.curves = {}
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.current.line)
            self.getAxis(side).setTextPen(theme.current.faint)
