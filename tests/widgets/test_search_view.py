"""What the search view says of made-up histories, whose right answers are known."""

import math
import re
import threading
from html import unescape
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from pipeglass.automl.pipelines.candidates import Candidate, Step, union
from pipeglass.automl.trials import Proposal, Trial
from pipeglass.widgets.search import SearchView, pacing, words
from pipeglass.widgets.search.family import MOST_ANCESTORS, family_of
from pipeglass.widgets.search.listing import ORDERS, Listing
from pipeglass.widgets.search.operators import usages
from pipeglass.widgets.search.progress import against_size, against_time
from pipeglass.widgets.search.record import Data, Record


def pipeline(*steps):
    return Candidate(tuple(Step(step) if isinstance(step, str) else step for step in steps))


def trial(number, candidate, score, parents=(), folds=3, **facts):
    proposal = Proposal(candidate, "for a reason", parents)
    facts = {"fold_scores": (score,) * folds, "elapsed": number + 1.0, **facts}
    return Trial(number, proposal, score=score, **facts)


def record_of(trials, winner=None, **facts):
    winner = None if winner is None else trials[winner]
    return Record("Test search", trials, winner, metric="f1", folds=3, **facts)


def view_of(record):
    reader = SimpleNamespace(record=lambda: record, training_data=lambda: (None, None))
    return SearchView(reader, Data())


def text_of(view, *key):
    return " ".join(unescape(re.sub("<[^>]+>", " ", view.page.render(key))).split())


def random_record(count, seed):
    rng, trials = np.random.default_rng(seed), []
    for number in range(count):
        steps = [
            Step(f"Operator{rng.integers(25)}", {"alpha": rng.random(), "depth": int(size)})
            for size in range(rng.integers(1, 6))
        ]
        recent = range(max(number - 40, 0), number)
        parents = tuple(rng.choice(recent, rng.integers(1, 3)).tolist()) if number > 9 else ()
        status = str(rng.choice(["ok", "pruned", "failed"], p=[0.5, 0.45, 0.05]))
        score = round(0.9 + number / count / 20 - rng.exponential(0.05), 3)
        facts = {"status": status, "seconds": rng.random(), "folds": int(rng.choice([3, 3, 1]))}
        if status == "failed":
            score, facts["error"] = -math.inf, f"ValueError: cause {rng.integers(4)}"
        trials.append(trial(number, pipeline(*steps), score, parents, **facts))
    full = [t for t in trials if t.status == "ok" and len(t.fold_scores) == 3]
    return record_of(trials, max(full, key=lambda t: t.score).number)


SVC = Step("SVC", {"C": 1.0})
MIXED = record_of(
    [
        trial(0, pipeline("Bayes"), 0.70),
        trial(1, pipeline("Scaler", SVC), 0.80),
        trial(2, pipeline("Forest"), 0.99, fraction=0.1, rows=50),
        trial(3, pipeline("PCA", "Forest"), 0.98, (2,), status="pruned", folds=1),
        trial(4, pipeline("Scaler", SVC.with_settings(C=8.0)), 0.85, (1,)),
        trial(5, pipeline("PCA", SVC), -math.inf, (1,), status="failed", error="Too <few> rows"),
        trial(6, pipeline("Scaler", "PCA", SVC.with_settings(C=8.0)), 0.86, (4, 3)),
        trial(7, pipeline("Forest"), 0.97, (2,), folds=1),
    ],
    winner=4,
    preference="simpler is preferred",
)


def numbers(trials):
    return [each.number for each in trials]


def test_estimates_and_partial_scores_never_rank_with_full_ones():
    assert numbers(MIXED.improvements) == [0, 1, 4, 6]
    assert numbers(MIXED.front) == [0, 4, 6]
    assert numbers(Listing(MIXED).page("all", "score-down", 0)) == [6, 4, 1, 0, 7, 2, 3, 5]
    assert numbers(Listing(MIXED).page("all", "score-up", 0)) == [0, 1, 4, 6, 7, 2, 3, 5]
    assert numbers(dot.trial for dot in against_size(MIXED).dots["full"]) == [6, 4, 1, 0]
    assert [words.gain(MIXED, MIXED.trials[n]) for n in (3, 5, 7)] == [None] * 3


@pytest.mark.parametrize(
    ("number", "said"),
    [
        ("", "Winner, trial #4 CV f1 0.8500"),
        ("4", "SVC C 1 → 8 (score +0.05)"),
        ("2", "f1 0.9900 on 50 rows only"),
        ("7", "on 1 of 3 folds only"),
        ("3", "Stopped after 1 of 3 folds; estimated f1 0.9800"),
        ("5", "Too <few> rows"),
    ],
)
def test_a_trial_says_what_its_score_rests_on(number, said):
    assert said in text_of(view_of(MIXED), "trial", number)


def test_the_story_calls_the_score_optimistic_and_owns_up_to_a_higher_one():
    story = text_of(view_of(MIXED), "head")
    assert "Trial #4 won, found after 5.0 s: Scaler → SVC" in story
    assert "optimistic" in story
    assert "#6 scored 0.8600, but simpler is preferred" in story
    assert "1 failed" in story


def test_a_leader_on_part_of_the_data_is_said_to_be():
    view = view_of(record_of([trial(0, pipeline("A"), 0.9, fraction=0.5, rows=60)], 0))
    assert "0.9000 on 60 rows" in text_of(view, "head")
    assert "no trial has one" in text_of(view, "operators")


def test_operators_count_stopped_and_failed_trials_against_them():
    found = {(u.name, u.role): (u.good, u.tried, u.failed) for u in usages(MIXED)}
    assert found["Scaler", "transformer"] == (2, 3, 0)
    assert found["SVC", "final model"] == (2, 4, 1)
    assert found["Forest", "final model"] == (0, 3, 0)
    assert "association, not cause" in text_of(view_of(MIXED), "operators")


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (["Scaler", SVC], ["Scaler", "PCA", SVC], ["+ PCA"]),
        (["Scaler", "PCA", SVC], ["PCA", SVC], ["− Scaler"]),
        (["Scaler", SVC], ["Scaler", "Tree"], ["Tree replaces SVC"]),
        ([SVC], [Step("SVC", {"C": 0.25, "tol": 2})], ["SVC C 1 → 0.25, tol default → 2"]),
        (["PCA", SVC], [union((Step("PCA"),), ()), SVC], ["same operators, rearranged"]),
        ([SVC], [SVC], ["same pipeline"]),
    ],
)
def test_changes(before, after, said):
    assert words.changes(pipeline(*before), pipeline(*after)) == said


def test_the_family_has_both_sides_of_a_crossover_and_no_one_else():
    family = family_of(MIXED, MIXED.trials[6])
    assert numbers(family.members) == [6, 4, 3, 2, 1]
    assert family.line == {6, 4, 1}
    assert [direct for _, direct in family.links] == [True, False, True, False]


@pytest.mark.parametrize("seed", range(8))
def test_on_random_histories(seed):
    record = random_record(150, seed)
    full = [t for t in record.trials if t.status == "ok" and len(t.fold_scores) == 3]
    points = {(t.candidate.size, t.score) for t in full}
    unbeaten = {
        (size, score)
        for size, score in points
        if not any(s <= size and v >= score for s, v in points - {(size, score)})
    }
    assert {(t.candidate.size, t.score) for t in record.front} == unbeaten

    for order in ORDERS:
        pages = [Listing(record).page("all", order, start) for start in (0, 50, 100)]
        assert sorted(t.number for page in pages for t in page) == list(range(150))

    for chart in against_time(record), against_size(record):
        dots = [dot for group in chart.dots.values() for dot in group]
        assert all(0 <= dot.x <= 100 and 0 <= dot.y <= 100 for dot in dots)
        heights = [dot.y for dot in chart.leaders]
        assert heights == sorted(heights, reverse=True)

    family = family_of(record, record.winner)
    listed = numbers(family.members)
    assert len(listed) <= MOST_ANCESTORS
    assert all(any(n in t.parents for t in family.members) for n in listed[1:])


@pytest.mark.parametrize("scores", [[0.5], [0.0, 0.0], [-4e12, -3e12, -1e300], [1e-9, 3e-9]])
def test_any_scores_can_be_drawn(scores):
    record = record_of([trial(n, pipeline("A"), s) for n, s in enumerate(scores)], 0)
    labels = [text for _, text in against_time(record).y.scale.ticks()]
    assert len(set(labels)) == len(labels) > 1
    assert ElementTree.fromstring(view_of(record).page.picture).tag.endswith("svg")


def test_a_search_of_the_usual_size_needs_no_kernel():
    view = view_of(random_record(1000, 0))
    assert {("trial", str(number)) for number in range(1000)} <= set(view.page.prepared)
    assert {("list", "all", order, "950") for order in ORDERS} <= set(view.page.prepared)


def test_ten_thousand_trials_make_a_small_file_that_holds_whatever_can_be_clicked():
    record = random_record(10_000, 0)
    view = view_of(record)
    assert len(view.to_html().encode()) < 1_000_000
    held = set(view.page.prepared)
    shown = "".join(view.page.render(key) for key in held if key[0] != "trial")
    clickable = {("trial", number) for number in re.findall(r'"selected=(\d+)"', shown)}
    assert len(clickable) > 1000
    assert clickable | {("row", number) for number in re.findall(r"row/(\d+)", shown)} <= held
    assert {("list", "all", order, "0") for order in ORDERS} <= held
    assert "Trial #5000" in text_of(view, "trial", "5000")


def test_users_text_stays_text():
    odd = '<img src=x onerror="1">'
    step = Step(odd, {odd: odd})
    trials = [
        Trial(0, Proposal(pipeline(step), odd), score=0.4),
        Trial(1, Proposal(pipeline(step, step), odd, (0,)), score=0.5),
        Trial(2, Proposal(pipeline(step), odd), "failed", error=odd),
    ]
    page = view_of(Record(odd, trials, trials[1], metric=odd, roles={odd: odd})).page
    assert not [key for key in page.prepared if "<img" in page.render(key)]
    assert "<img" not in page.picture


def test_requests_in_quick_succession_make_one_later_redraw(monkeypatch):
    clock, draws, caught_up = SimpleNamespace(now=0.0), [], threading.Event()
    fake = SimpleNamespace(monotonic=lambda: clock.now)
    monkeypatch.setattr(pacing, "time", fake)

    def draw():
        draws.append(threading.current_thread())
        clock.now += 0.02
        if len(draws) == 2:
            caught_up.set()

    pacer = pacing.Pacer(draw)
    for _ in range(100):
        pacer.request()
    assert draws == [threading.current_thread()]
    assert caught_up.wait(30)
    pacer.cancel()


def test_redraws_take_a_small_share_of_the_time_however_slow_they_are(monkeypatch):
    clock = SimpleNamespace(now=0.0, drawing=0.0)
    fake = SimpleNamespace(monotonic=lambda: clock.now)
    monkeypatch.setattr(pacing, "time", fake)

    def draw():
        clock.now += 0.5
        clock.drawing += 0.5

    pacer = pacing.Pacer(draw)
    for _ in range(2000):
        clock.now += 0.1
        pacer.request()
    pacer.cancel()
    assert 0.01 < clock.drawing / clock.now < 0.05


def test_a_slow_start_does_not_take_up_the_time_axis():
    trials = [trial(n, pipeline("A"), 0.5 + n / 10, elapsed=5 + n / 4) for n in range(4)]
    places = [dot.x for dot in against_time(record_of(trials, 3)).leaders]
    assert 0 < places[0] < 25 and 75 < places[-1] < 100
