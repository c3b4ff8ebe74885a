"""A view that opens at once, and then stops needing the kernel."""

from dataclasses import replace

from ..view import View


class Lesson(View):
    """Shows its first screen, then sends all that its handout holds while the learner reads.

    The cell does that work itself: a thread would share matplotlib's settings with the next cell.
    """

    def _ipython_display_(self) -> None:
        super()._ipython_display_()
        page = self.page
        if page.exported:
            whole = replace(page, prepared=[*page.prepared, *page.exported], exported=())
            self.refresh(whole, save=True)
