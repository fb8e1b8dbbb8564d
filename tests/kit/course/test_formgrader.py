"""Formgrader, in a browser."""

import secrets
import socket
import time
import urllib.request

import pytest
from playwright.sync_api import expect
from support import nbgrader_courses as courses
from support.folders import contents
from support.instructor import VALUES
from support.nbgrader_class import CHECK, DOMAIN_ID, WRITTEN
from support.nbgrader_courses import gradebook, instructor_at, pages

pytestmark = pytest.mark.slow
FIRST_CHECK = CHECK.replace("eigenvalues_2x2", "trace_and_determinant")


@pytest.fixture
def formgrader(browser, course):
    """The list of submissions of a server on loopback, and a page logged in to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    address = f"http://127.0.0.1:{port}"
    server = courses.FORKS.Process(target=courses.serve_formgrader, args=(course, port, token))
    courses.start(server)
    try:
        while not is_up(address):
            assert server.is_alive()
            time.sleep(0.2)
        with browser.new_page() as page:
            page.set_default_timeout(120_000)
            # MathJax is all that it asks of other hosts. page.route would switch off the cache.
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            network.send("Network.setBlockedURLs", {"urls": ["https://*"]})
            page.goto(f"{address}/formgrader/manage_assignments?token={token}")
            yield f"{address}/formgrader/manage_submissions/eigenlings", page
    finally:
        server.terminate()
        server.join()


def is_up(address):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}/api")
    except OSError:
        return False


def test_formgrader_shows_the_ledger_safely_and_makes_decisions(course, formgrader):
    address, page = formgrader
    instructor, api = instructor_at(course), address.replace("manage_submissions/eigenlings", "api")

    def press(button):
        with page.expect_response(lambda response: response.request.method == "POST") as pressed:
            page.locator("tr", has_text=DOMAIN_ID).locator(f"td.{button} a").dispatch_event("click")
        return pressed.value.json()

    def fill(field, value):
        # Formgrader redraws a field when a reply arrives, which would wipe what was just typed.
        page.wait_for_function("() => jQuery.active === 0")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(f"#{field}", value)
            page.locator(f"#{field}").blur()

    def get(path):
        return page.evaluate("async (url) => (await fetch(url)).json()", f"{api}/{path}")

    with gradebook(course) as book:
        book.update_or_create_student(DOMAIN_ID, first_name="J", last_name="Doe")
    page.goto(address)
    assert "is not marked yet" in press("generate-feedback")["log"]
    page.get_by_role("button", name="Close").last.click()
    assert not press("release-feedback")["success"]

    # Decisions from elsewhere show at once, and looking at them stores nothing.
    instructor.resolve("files", "10")
    instructor.adjust(f"{DOMAIN_ID},{VALUES},1,,From the sheet.", "late,,5,,")
    before = contents(instructor.out), (course / "gradebook.db").read_bytes()
    page.goto(address)
    listed = {row["student"]: row["score"] for row in get("submissions/eigenlings")}
    assert listed == {DOMAIN_ID: 7, "late": 4, "review": 8, "x1": 9, "x[1]": 9}
    assert {row["id"]: row["score"] for row in get("students")} == listed
    for path in ("assignments", "notebooks/eigenlings"):
        assert get(path)[0]["average_score"] == pytest.approx(37 / 5)
    assert not any(row["flagged"] for row in get("submitted_notebooks/eigenlings/eigenlings"))
    page.get_by_role("link", name="Doe, J").click()
    page.locator("#main-table a").click()
    expect(page.locator(f"#{CHECK}")).to_have_value("1")
    expect(page.locator(f"#{CHECK}-comment")).to_have_value("From the sheet.")
    assert (contents(instructor.out), (course / "gradebook.db").read_bytes()) == before

    text = page.inner_text("body")
    assert "<script>window.ran" in text and page.evaluate("window.ran") is None
    assert page.locator(".rich-text math").count() == 1
    order = ["2 days late", "Written question", "2x2: marked by hand", "determinant: right"]
    assert sorted(order, key=text.index) == order
    fill(CHECK, "")
    fill(WRITTEN, "1.5")
    page.reload()
    expect(page.locator(".summary")).to_contain_text("is 6 of 11")
    # Formgrader sends both numbers of a box, and this page does not show these decisions yet.
    instructor.adjust(f"{DOMAIN_ID},bonus,0.25,,")
    fill(FIRST_CHECK, "2")
    expect(page.locator(f"#{FIRST_CHECK}_extra_credit")).to_have_value("0.25")
    fill(f"{FIRST_CHECK}_extra_credit", "")
    instructor.adjust(f"{DOMAIN_ID},{VALUES},2,,")
    fill(f"{CHECK}_extra_credit", "0.5")
    expect(page.locator(f"#{CHECK}")).to_have_value("2")
    fill(f"{CHECK}-comment", "Only a slip.")
    instructor.command("totals", instructor.out, "--out", "totals.csv")  # reads only the ledger
    assert instructor.column("total", course / "totals.csv")[DOMAIN_ID] == "8"
    page.goto(address)
    assert (answer := press("generate-feedback"))["success"], answer
    expect(page.locator("tr", has_text=DOMAIN_ID).locator("td.score")).to_have_text("8 / 11")
    feedback = pages(course)[DOMAIN_ID]
    assert "8 / 11" in feedback and "Only a slip." in feedback and "the sheet" not in feedback
