"""The t-SNE playground in a real browser, against the reference solutions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.lesson_tools import load, right
from support.the_kit import ROOT
from support.web_pages import assert_legible_on_a_phone, offline_page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def page(browser):
    # With reduced motion, a run skips its animation.
    path = ROOT / "lessons" / "playground.html"
    with offline_page(browser, path, reduced_motion="reduce") as page:
        page.evaluate("playTo(0)")
        yield page


def fetch(page, expression):
    """By way of one string, which is far quicker than Playwright's transfer of each number."""
    return np.fromstring(page.evaluate(f"String({expression})"), sep=",").reshape(200, -1)


def start(page, data, step, **settings):
    script = """([data, settings, step]) => {
        byId("data").value = data;
        choose({...RECIPE, seed: 0, ...settings});
        restart(step);
    }"""
    page.evaluate(script, [data, settings, step])
    page.wait_for_function(f"byId('step').value == {step} && step == {step}")


@pytest.mark.parametrize(("data", "perplexity"), [("digits", 30), ("spread", 2), ("distance", 150)])
def test_its_mathematics_is_numpys(page, data, perplexity):
    start(page, data, 120, perplexity=perplexity)
    X, P, Y = (fetch(page, f"descent.{part}") for part in ("data.X", "P", "maps[120]"))
    Q = right.student_t_affinities(Y)
    np.testing.assert_allclose(P, right.joint_probabilities(X, perplexity), atol=1e-7)
    np.testing.assert_allclose(fetch(page, "affinities(descent.maps[120]).Q"), Q)
    slopes = fetch(page, "gradient(descent.P, descent.maps[120], 4)")
    np.testing.assert_allclose(slopes, right.kl_gradient(4 * P, Y), atol=1e-12)
    assert f"KL {right.kl_divergence(P, Q):.3f};" in page.inner_text("#cost")
    shadow = fetch(page, "descent.data.shadow")
    assert shadow.var(axis=0, ddof=1) == pytest.approx(right.pca_svd(X)[0][:2], rel=1e-3)
    for name, picture in (("map", Y), ("shadow", shadow)):
        shown = float(page.inner_text(f"#{name}-trust"))
        assert shown == pytest.approx(right.trustworthiness(X, picture, 10), abs=0.0051)


def test_it_runs_the_lessons_recipe_on_the_lessons_digits(page):
    start(page, "digits", 102)
    assert np.array_equal(
        fetch(page, "descent.data.X"), load("experiments.data").some_digits(200)[0]
    )
    P = fetch(page, "descent.P")
    for step, factor, rate in ((99, 4, 200 / 16), (100, 1, 200)):
        before, Y, after = (fetch(page, f"descent.maps[{step + k}]") for k in (-1, 0, 1))
        expected = Y + 0.8 * (Y - before) - rate * right.kl_gradient(factor * P, Y)
        np.testing.assert_allclose(after, expected, atol=1e-9)


def test_pointing_at_a_point_compares_its_neighbours_in_p_and_q(page):
    start(page, "curve", 20)
    spots = fetch(page, "framed(descent.maps[20]).spots")
    point = int(np.sort(cdist(spots, spots))[:, 1].argmax())
    x, y = spots[point] * page.locator("#map").bounding_box()["width"]
    page.hover("#map", position={"x": x, "y": y})
    assert page.input_value("#point") == str(point + 1)
    p = fetch(page, "descent.P")[point]
    q = right.student_t_affinities(fetch(page, "descent.maps[20]"))[point]
    shared = set(np.argsort(-p)[:10]) & set(np.argsort(-q)[:10])
    assert f"in P, {len(shared)} are among" in page.inner_text("#kept")
    bars = page.eval_on_selector_all(
        "#bars rect", "all => all.map(bar => bar.height.baseVal.value)"
    )
    expected = np.column_stack([p, q])[np.argsort(-p)[:40]].ravel()
    assert bars == pytest.approx(97 * expected / max(*p, *q), abs=1e-3)


@pytest.mark.parametrize(
    ("challenge", "prediction", "verdict"),
    [
        ("A wide cluster", "About as wide", "As you predicted"),
        ("A crowded cluster", "equally wide", "the answer is “The crowded one looks wider”"),
        ("A distant cluster", "much alike", "As you predicted"),
        ("Nothing to find", "clumps", "As you predicted"),
        ("A chain", "t-SNE's", "As you predicted"),
    ],
)
def test_a_challenge_wants_a_prediction_and_comes_out_as_it_explains(
    page, challenge, prediction, verdict
):
    options = page.locator("#challenge option").all_inner_texts()
    page.select_option("#challenge", label=next(text for text in options if challenge in text))
    page.click("#try")
    assert "prediction first" in page.inner_text("#verdict")
    page.locator("#choices label", has_text=prediction).click()
    page.click("#try")
    page.wait_for_function("!bet")
    assert verdict in page.inner_text("#verdict")


def test_the_keyboard_alone_works_every_control(page):
    start(page, "digits", 0)
    page.select_option("#challenge", value="0")  # Playwright 1.45 takes index=0 for no index
    page.focus("#run")
    sliders = ["perplexity", "exaggeration", "earlyRate", "rate", "momentum", "seed"]
    keys = {"reset": "Enter", "data": "ArrowUp", "challenge": "End"}
    for control in ["step", "point", "data", *sliders, "reset", "challenge"]:
        before = page.inner_text("main")
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.id") == control
        page.keyboard.press(keys.get(control, "ArrowRight"))
        page.evaluate("playTo(step); new Promise(requestAnimationFrame)")
        assert page.inner_text("main") != before, control
    for key in ("Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_function("!bet")
    assert "the answer is “A scrambled map”" in page.inner_text("#verdict")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_legible_on_a_narrow_screen(page, scheme):
    marks = [(".note", "color"), ("b.p", "color"), ("b.q", "color"), ("#curve", "stroke")]
    assert_legible_on_a_phone(page, scheme, "section", marks)


def test_on_a_phone_a_challenge_ends_with_its_map_and_its_verdict_in_sight(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.select_option("#challenge", index=5)
    page.check("#choices input >> nth=0")
    page.click("#try")
    page.wait_for_function("!bet")
    maps, verdict = (page.locator(part).bounding_box() for part in ("#maps", "#verdict"))
    assert 0 <= maps["y"] < maps["y"] + maps["height"] < verdict["y"] <= 667 - verdict["height"]
