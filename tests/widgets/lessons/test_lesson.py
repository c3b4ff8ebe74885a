"""A lesson is on screen before its slow parts are drawn, and then holds them."""

from pipeglass.widgets import view
from pipeglass.widgets.lessons.lesson import Lesson
from pipeglass.widgets.page import Page


def test_the_rest_is_drawn_once_after_the_first_screen_and_is_saved(monkeypatch):
    events = []
    monkeypatch.setattr(view, "display", lambda *_, **__: events.append("shown"))
    monkeypatch.setattr(view, "update_display", lambda *_, **__: events.append("saved"))

    def slow():
        events.append("drawn")
        return "A chart"

    lesson = Lesson(Page("A lesson", "", parts={"slow": slow}, exported=[("slow",)]))
    assert events == []
    lesson._ipython_display_()
    assert events == ["shown", "shown", "drawn", "saved"]
    assert ("slow",) in lesson.page.prepared

    lesson._ipython_display_()
    assert events.count("drawn") == 1
