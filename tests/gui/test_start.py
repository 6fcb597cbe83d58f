"""Choosing what the world starts from."""

from PySide6.QtWidgets import QLineEdit, QRadioButton

import calab


def test_a_density_is_typed_and_reset_keeps_it(user):
    def type_a_density(dialog):
        field = dialog.findChild(QLineEdit)
        field.selectAll()
        user.bot.keyClicks(field, "1=0.2, 2=0.1")

    def choose_one_cell(dialog):
        next(each for each in dialog.findChildren(QRadioButton) if each.text() == "One cell").click()

    user.open("aurora", size=(40, 10))
    user.answer(type_a_density)
    user.press("Ctrl+D", ".", "Ctrl+R")
    assert (user.look() == calab.World("aurora", (40, 10), density={1: 0.2, 2: 0.1}).cells).all()
    user.answer(choose_one_cell)
    user.press("Ctrl+D")
    assert user.look().sum() == 1
