"""Take a small class from its reviews to the upload, in a real browser and by keyboard alone."""

import csv
import re
import signal
import subprocess
import sys

import pytest
from support.instructor import EX1, VALUES, Instructor
from support.the_kit import curriculum

from eigenlings.content import generated

pytestmark = pytest.mark.slow

RIGHT = generated.module_text(curriculum, EX1, {})
TASK = curriculum.task_named(VALUES)
WRONG = generated.module_text(
    curriculum, EX1, {TASK.function: generated.single_mistake_answers(curriculum, TASK)[0]}
)
CLASS = {
    f"ada_101_9001_{EX1}.py": RIGHT,
    f"ada_101_9011_{EX1}.md": r"They stay: $\frac{7 + 5}{2}$.",
    f"bo_LATE_102_9002_{EX1}.py": RIGHT,
    "cy_103_9003_first.py": WRONG,
    "cy_103_9013_second.py": RIGHT,
}


@pytest.fixture
def served(tmp_path):
    teacher = Instructor(tmp_path)
    teacher.configure("written = true\nlate_percent_a_day = 10\ndue = 2027-02-01T23:59:00Z\n")
    teacher.collect(CLASS)
    teacher.grade("--modules", "ex1")  # with a judge that fails all of these
    command = [sys.executable, "-m", "eigenlings", "review", teacher.out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield teacher, server, re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def test_a_class_goes_from_its_reviews_to_the_upload_by_keyboard(served, browser):
    teacher, server, address = served
    page, trouble = browser.new_page(color_scheme="dark"), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))

    def go(keys):
        with page.expect_navigation():
            page.keyboard.type(keys)

    page.goto(address)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 26)"
    go("gr")
    go("2")  # the second file, which the real judge now grades
    go("gl")
    go("2\n")
    go("gw")
    assert page.locator("article mfrac").is_visible()
    page.keyboard.type("12cSay more.\n")
    page.wait_for_selector("output:text('Saved')")
    page.keyboard.press("Escape")
    go("e0.25\n")
    go("gs")
    go("bo\n")
    go("t5\n")
    assert page.inner_text(".total b") == "4"
    go("gu")
    with page.expect_download() as download:
        page.keyboard.type("1")
    rows = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {row[1]: row[5] for row in rows[2:]} == {"101": "0.75", "102": "4", "103": "9"}

    go("gh")
    page.get_by_role("button", name="Undo: Counted as 2 days late").press("Enter")
    page.wait_for_selector(".toast")
    page.close()
    server.send_signal(signal.SIGINT)
    assert "are up to date" in server.communicate(timeout=90)[0] and server.returncode == 0
    assert teacher.reviews() == {"bo_102": "late"} and trouble == []
    assert "Say more." in teacher.feedback("ada_101")
