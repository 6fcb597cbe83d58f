"""The names of a rule's states, where the user draws and inspects."""

from support import write

from calab.gui.draw_bar import DrawBar
from calab.gui.panels.inspector import InspectorPanel


def test_the_pen_and_the_inspector_name_the_state(user):
    user.window.files.open(write("p.rle", "x = 3, y = 1, rule = JvN29:K9*,9\n3M!"))
    user.settle()
    bar, inspector = user.window.findChild(DrawBar), user.window.findChild(InspectorPanel)
    bar.state.setValue(25)
    user.until(lambda: bar.state_name.text() == "confluent")
    inspector.set_shown(True)
    user.until(lambda: "state 0 (ground)" in inspector.heading.text())
