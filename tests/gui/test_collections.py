"""Other programs' files and names, through the Open dialog, the clipboard and the editor."""

import zipfile
from pathlib import Path

from PySide6.QtWidgets import QApplication, QLineEdit
from support import write

TABLE = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"


def test_an_archive_a_rule_beside_a_pattern_and_colours(user):
    with zipfile.ZipFile("many.zip", "w") as file:
        file.writestr("a.rle", "x = 1, y = 1, rule = B3/S23\no!")
        file.writestr("b.rle", "x = 2, y = 1, rule = Seeds\n2o!")
    asked = user.answer(lambda dialog: dialog.setTextValue("b.rle"))
    user.window.files.open(Path("many.zip"))
    assert user.look(lambda world: (world.rule.name, world.population)) == ("B2/S", 2)
    assert asked == ["many.zip"]

    write("Age.table", TABLE)
    pattern = write("lone.rle", "x = 1, y = 1, rule = Age\nA!").absolute()
    user.answer(lambda dialog: dialog.findChild(QLineEdit).setText(str(pattern)))
    user.press("Ctrl+O")
    assert user.window.editor.source() == TABLE
    user.retype("0,2", "0,0")
    user.press("F5")
    user.session.step()
    assert user.look(lambda world: (world.rule.name, world.population)) == ("Age", 0)

    user.window.files.open(write("Other.colors", "color = 1 9 8 7"))
    assert user.look(lambda world: world.palette[world.rule.byte_of[1]].tolist()) == [9, 8, 7]


def test_a_pasted_mcell_file_and_a_name_in_the_editor(user):
    QApplication.clipboard().setText("#MCell 4.20\n#GAME Cyclic CA\n#RULE R1/T3/C3/NM\n#BOARD 8x6\n#WRAP 1\n#L AB")
    user.window.map.setFocus()
    user.press("Ctrl+V")
    assert user.look(lambda world: (world.rule.name, world.size, world.population)) == ("R1/T3/C3/NM", (8, 6), 2)
    user.retype(user.window.editor.source(), "Star Wars")
    user.press("F5")
    assert user.session.facts.rule.name == "345/2/4"
