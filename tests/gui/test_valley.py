from PySide6.QtCore import Qt

from calab.worldtypes.hollow import Hollow


def test_the_valley_is_watched_followed_and_meddled_with(user):
    panel, tabs = user.window.panels["Valley"], user.window.lower_tabs
    assert not tabs.isTabVisible(tabs.indexOf(panel))
    user.open("hollow")
    user.session.do(lambda timeline: timeline.step(1000))
    user.until(lambda: panel.plot and panel.plot.curves["browser"].getData()[1][-1] > 50)
    x, y = (int(each[0]) for each in user.look(lambda world: world.layers["water"].nonzero())[::-1])
    red, _, blue = user.colour_at(x + 1, y + 2)
    assert blue > red + 50 and "summer" in panel.date.text()

    them = user.look(lambda world: Hollow(world).roster())
    user.click(user.window.map, pos=user.window.map.to_screen(them.x[0], them.y[0]).toPoint())
    user.until(lambda: panel.creature)
    assert abs(panel.creature.x - them.x[0]) < 0.2 and "store" in panel.summary.text()
    pictures = []
    for _ in range(3):
        pictures.append(panel.close_up.grab().toImage())
        user.bot.keyClick(panel.view, Qt.Key.Key_Down)
    assert pictures[0] != pictures[1] != pictures[2]

    before = user.look(lambda world: world.metrics)
    for downs in (1, 3):  # plants, then a hunter
        for _ in range(downs):
            user.bot.keyClick(panel.tool, Qt.Key.Key_Down)
        user.drag((2, 2))
    after = user.look(lambda world: world.metrics)
    assert after["plant_grams"] > before["plant_grams"] and after["hunters"] == 1 and abs(after["grams_drift"]) < 1e-9
    user.window.map.setFocus()
    user.press("Ctrl+Z")
    assert user.look(lambda world: world.metrics["hunters"]) == 0
    user.open("life")
    assert user.window.drawing.tool == "brush" and panel.scene is None
