"""The search view as a page: a function of a record."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain

from markupsafe import Markup

from ...automl.trials import Trial
from ..markup import macros, notice, render
from ..page import Key, Page
from ..theme import themed
from . import words
from .beliefs import beliefs_panel, tab_name
from .family import Family, family_of
from .listing import FILTERS, ORDERS, PAGE, Listing
from .operators import Usage, good_score, usages
from .progress import Chart, against_size, against_time
from .record import RUNNING, Record

# Up to this many trials all come with the page. Of more, the kernel supplies the less notable.
MOST_HELD = 2000
# A trial's row and drawing, which change only if it becomes a finalist or the winner.
Drawn = dict[tuple[object, ...], str]


def search_page(record: Record, explore: Callable[[Trial], Page] | None, drawn: Drawn) -> Page:
    """The page. `explore` fits a trial and gives its explorer; it is None if there is no data."""
    parts = _Parts(record, explore, drawn)
    panels: dict[str, Callable[..., str | Page]] = {
        "head": parts.head,
        "tabs": parts.tabs,
        "progress": parts.progress,
        "operators": parts.operators,
        "filters": parts.filters,
        "family": parts.family_tree,
        "beliefs": lambda: Markup(themed(beliefs_panel(record))),
        "action": parts.action,
    }
    return Page(
        title=record.title,
        body=render("search/page.html"),
        picture=parts.picture(),
        state={
            **dict.fromkeys(["selected", "open", "attempt"], ""),
            **{"tab": "progress", "only": "all", "order": ORDERS[0], "start": "0"},
        },
        parts=dict(panels, list=parts.page, row=parts.row, trial=parts.trial, fit=parts.fit),
        prepared=[*((name,) for name in panels), ("trial", ""), *parts.held()],
        resets={"selected": ["open"], "only": ["start"], "order": ["start"]},
        styles=("search.css",),
    )


class _Parts:
    """Renders each fragment, and works out only once what several of them need."""

    def __init__(
        self, record: Record, explore: Callable[[Trial], Page] | None, drawn: Drawn
    ) -> None:
        self.record, self.explore, self.drawn = record, explore, drawn
        self.listing = Listing(record)

    @cached_property
    def charts(self) -> tuple[Chart, Chart]:
        return against_time(self.record), against_size(self.record)

    @cached_property
    def usages(self) -> list[Usage]:
        return usages(self.record)

    @cached_property
    def family(self) -> Family | None:
        return family_of(self.record, self.record.winner) if self.record.winner else None

    def head(self) -> Markup:
        return self._render("head")

    def tabs(self) -> Markup:
        names = {"progress": "Progress", "operators": "Operators", "list": "Trials"}
        names["family"] = "Family tree"
        if name := tab_name(self.record):
            names["beliefs"] = name
        return macros("controls.html").choice("tab", names, "Part of the search", style="tabs")

    def progress(self) -> Markup:
        return Markup(themed(self._render("progress", charts=self.charts)))

    def picture(self) -> str:
        return str(self._render("picture", chart=self.charts[0])).strip()

    def operators(self) -> Markup:
        return self._render("operators", usages=self.usages, bar=good_score(self.record))

    def family_tree(self) -> Markup:
        return self._render("family", family=self.family)

    def filters(self) -> Markup:
        counts = {only: len(self.listing.groups[only]) for only in FILTERS}
        return self._render("filters", names=FILTERS, counts=counts)

    def page(self, only: str, order: str, start: str) -> Markup:
        trials, total = self.listing.page(only, order, int(start)), len(self.listing.groups[only])
        return macros("search/list.html").page(self.record, trials, order, int(start), total, PAGE)

    def row(self, number: str) -> str:
        return self._of_a_trial("row", self.record.trials[int(number)])

    def trial(self, number: str) -> str:
        try:
            trial = self.record.trial(number)
        except LookupError as error:  # It was selected before the search was fitted anew.
            return notice(str(error))
        return self._of_a_trial("drawing", trial) if trial else ""

    def action(self) -> Markup:
        return self._render("action", has_data=self.explore is not None)

    def fit(self, number: str, _attempt: str) -> Markup | Page:
        trial = self.record.trial(number)
        return self.explore(trial) if self.explore and trial else notice("There is nothing to fit.")

    def held(self) -> list[Key]:
        """What needs no kernel: pages of the list, their rows, and each trial on show."""
        whole = len(self.record.trials) <= MOST_HELD
        pages = [
            (only, order, start)
            for only, trials in self.listing.groups.items()
            for order in ORDERS
            for start in range(0, len(trials) or 1, PAGE)
            if whole or start < _rows_held(only, order)
        ]
        listed = {trial.number for page in pages for trial in self.listing.page(*page)}
        clickable = listed if whole else listed | {trial.number for trial in self._elsewhere()}
        return [
            *(("list", only, order, str(start)) for only, order, start in pages),
            *(("row", str(number)) for number in sorted(listed)),
            *(("trial", str(number)) for number in sorted(clickable)),
        ]

    def _elsewhere(self) -> Iterator[Trial]:
        """The trials that the charts, the operators and the family tree show."""
        return chain(
            *(chart.trials for chart in self.charts),
            (usage.full[0] for usage in self.usages if usage.full),
            self.family.members if self.family else (),
        )

    def _of_a_trial(self, macro: str, trial: Trial) -> str:
        won = trial is self.record.winner and self.record.status != RUNNING
        key = macro, trial.number, won, self.record.playoff.get(trial.number)
        if key not in self.drawn:
            draw = getattr(macros("search/trial.html"), macro)
            self.drawn[key] = str(draw(self.record, trial, won, words))
        return self.drawn[key]

    def _render(self, name: str, **context: object) -> Markup:
        return render(f"search/{name}.html", record=self.record, words=words, **context)


def _rows_held(only: str, order: str) -> int:
    """Of a long history: five pages of the list as it opens, and one of any sort or filter."""
    if only == "all":
        return 5 * PAGE if order == ORDERS[0] else PAGE
    return PAGE if order == ORDERS[0] else 0
