"""The pancake lesson's numbers, and the claims that its text and notebook make about them."""

import numpy as np
import pytest
from scipy import stats

import pipeglass as pg
from pipeglass.widgets.lessons.pancake_lesson import KAPPAS, MOST_BAKES
from pipeglass.widgets.lessons.pancake_lesson.kitchen import OVEN, Kitchen, autopilot, true_score


@pytest.fixture(scope="module")
def page():
    return pg.lessons.pancake().page


def textbook(kitchen):
    """The posterior from its formula, with no scikit-learn."""

    def kernel(a, b):
        return 64 * np.exp(-(np.subtract.outer(a, b) ** 2) / 72)

    x, y = kitchen.tasted
    weights = np.linalg.solve(kernel(x, x) + np.eye(len(x)), kernel(x, OVEN))
    return 70 + (y - 70) @ weights, np.sqrt(64 - (kernel(x, OVEN) * weights).sum(axis=0))


def finds_the_hill(kitchen):
    return any(abs(degrees - 160) <= 3 for degrees in kitchen.bakes)


def test_the_true_curve_passes_through_the_story():
    assert true_score([160, 170, 180, 200]) == pytest.approx([85, 68, 80, 61], abs=0.01)
    assert OVEN[true_score(OVEN).argmax()] == 160


@pytest.mark.parametrize("seed", range(5))
def test_the_rules_follow_their_formulas_after_any_bakes(seed):
    kitchen = Kitchen(tuple(np.random.default_rng(seed).choice(OVEN, 3 * seed).tolist()))
    mean, std = textbook(kitchen)
    z = (mean - kitchen.tasted[1].max()) / std
    assert kitchen.worth("ucb", 3) == pytest.approx(mean + 3 * std)
    improvement = std * (z * stats.norm.cdf(z) + stats.norm.pdf(z))
    assert kitchen.worth("ei", 0) == pytest.approx(improvement, abs=1e-9)


def test_a_new_bake_leaves_earlier_scores_alone():
    kitchen = Kitchen((150, 150, 199))
    assert kitchen.bake(160).scores[:3].tolist() == kitchen.scores.tolist()
    assert kitchen.scores[0] != kitchen.scores[1]


def test_both_failures_occur():
    cautious, balanced, adventurous = (autopilot("ucb", kappa) for kappa in (0.5, 2, 50))
    assert all(175 <= degrees <= 186 for degrees in cautious.bakes)
    assert finds_the_hill(balanced)
    assert set(adventurous.bakes[:2]) == {140, 220}
    assert cautious.scores.mean() > balanced.scores.mean() > adventurous.scores.mean()


def test_a_bake_narrows_the_band_there_and_hardly_at_all_20_degrees_away():
    before = Kitchen()
    for degrees in range(140, 221, 5):
        narrowed = textbook(before)[1] - textbook(before.bake(degrees))[1]
        assert narrowed[degrees - 140] > 0.2
        assert narrowed[abs(OVEN - degrees) >= 20].max() < 0.2


def test_the_answers_to_the_exercises():
    bands = [2 * Kitchen((150,) * count).belief(150)[1] for count in (1, 2, 3, 4)]
    assert np.round(bands, 1).tolist() == [2.0, 1.4, 1.2, 1.0]
    assert min(kappa for kappa in KAPPAS if finds_the_hill(autopilot("ucb", kappa))) == 2
    rescued = Kitchen((160,))
    for _ in range(12):
        rescued = rescued.bake(rescued.suggestion("ucb", 0.5))
    assert all(abs(degrees - 160) <= 5 for degrees in rescued.bakes)
    mean, std = textbook(Kitchen())
    assert (true_score(OVEN) < mean - 2 * std)[[0, -1]].all()


def test_a_tap_is_rounded_and_kept_inside_the_oven(page):
    assert "163 °C scored" in page.render(("facts", "ei", "", "_163.4"))
    assert "140 °C scored" in page.render(("facts", "ei", "", "_138.1"))


def test_the_batter_runs_out(page):
    bakes = "_150" * MOST_BAKES
    assert "used up" in page.render(("follow", "ei", "", bakes))
    assert page.render(("facts", "ei", "", bakes + "_160")) == page.render(
        ("facts", "ei", "", bakes)
    )
