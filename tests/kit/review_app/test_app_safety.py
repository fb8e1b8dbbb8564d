"""The review app lets in only its instructor, and loses none of their decisions."""

import concurrent.futures
import contextlib
import socket
import threading

import pytest
from support.folders import contents
from support.instructor import EX1, VECTORS, QuickJudge, work
from support.review_visits import (
    HOSTILE,
    ORIGIN,
    QUESTION,
    SETTINGS,
    Visitor,
    form_for,
    quick_desk,
)

from eigenlings.errors import KitError, UsageError
from eigenlings.grading.output_folder import locked_ledger
from eigenlings.review_app import output_writer
from eigenlings.review_app.desk import Desk, key_of
from eigenlings.review_app.server import listening_server


def crawl(app):
    """Follow every link of the app, and return the responses by address."""
    responses, waiting = {}, ["/"]
    while waiting:
        if (address := waiting.pop()) not in responses:
            responses[address] = response = app.client.get(address)
            assert response.status_code == 200, address
            if response.mimetype == "text/html":
                links = app.parsed(response).select("[href^='/'], [src^='/']")
                waiting += [link.get("href") or link["src"] for link in links]
    return responses


def test_it_listens_on_loopback_only_and_names_a_port_that_is_taken(app):
    server = listening_server(app.desk, app.guard, 0)
    with server.socket:
        assert server.socket.family == socket.AF_INET
        assert server.socket.getsockname() == ("127.0.0.1", server.port)
        with pytest.raises(UsageError, match="give another --port"):
            listening_server(app.desk, app.guard, server.port)


def test_every_address_needs_the_token(app):
    stranger = app.app.test_client()
    for rule in app.app.url_map.iter_rules():
        address = rule.build(dict.fromkeys(rule.arguments, 0))[1]
        for method in rule.methods:
            for query in ("", "?token=", "?token=wrong", "?token=é"):
                response = stranger.open(address + query, method=method, headers=ORIGIN)
                assert response.status_code == 403 and "ada" not in response.text
    response = stranger.get(f"/?token={app.guard.token}")
    assert response.location == "/" and "HttpOnly" in response.headers["Set-Cookie"]
    assert stranger.get("/").status_code == 200


def test_the_token_in_a_browsers_command_line_works_once(app):
    address = f"/?token={app.guard.single_use_token()}"
    assert [app.app.test_client().get(address).status_code for _ in range(2)] == [302, 403]


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.1.example.org"])
def test_another_host_is_refused_even_with_the_token(app, host):
    response = app.client.get(f"/?token={app.guard.token}", headers={"Host": host})
    assert response.status_code == 403 and "Set-Cookie" not in response.headers


def test_a_form_from_another_origin_or_from_none_is_refused(app):
    form = form_for(app.student("ada_101"), "excusal")
    fields = {box["name"]: box.get("value", "") for box in form.select("input")}
    for origin in ("http://example.org", "http://localhost:8888", "null", None):
        headers = {"Origin": origin} if origin else {}
        assert app.client.post(form["action"], data=fields, headers=headers).status_code == 403
    assert app.client.get("/", headers={"Origin": "http://example.org"}).status_code == 403
    assert app.total("ada_101") == "to be marked"
    assert app.client.post(form["action"], data=fields, headers=ORIGIN).status_code == 303


@pytest.mark.slow
def test_no_page_changes_anything_and_each_is_strict_about_students_text(app, teacher):
    app.change("flo_106", "comment", reason=HOSTILE)
    teacher.adjust("ada_101,,3,,Not to be taken by a GET.")
    before = contents(teacher.home)
    responses = crawl(app)
    assert contents(teacher.home) == before
    assert sum("&lt;script&gt;alert(1)" in each.text for each in responses.values()) >= 4
    for address, response in responses.items():
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        if response.mimetype == "text/html":
            assert "frame-ancestors 'none'" in policy
            assert not app.parsed(response).select("img, script:not([src])"), address
        is_students_file = "/files/" in address
        assert is_students_file == (response.mimetype == "application/octet-stream")
        assert is_students_file == ("attachment" in response.headers.get("Content-Disposition", ""))
    assert b"%PDF" in [response.data for response in responses.values()]


def test_students_code_runs_only_in_the_sandbox_whatever_the_settings_say(teacher):
    sandboxes = []

    def no_sandbox_here(assignment, *_):
        sandboxes.append(assignment.sandbox)
        if assignment.sandbox:
            raise KitError("this machine has no sandbox")
        return QuickJudge(assignment)

    teacher.configure(f"sandbox = false\n{SETTINGS}")
    with quick_desk(teacher.out, no_sandbox_here) as desk:
        app = Visitor(desk)
        app.send(app.review("di_104").select_one(".question"), choice="file-2")
        desk.outputs.update()
        assert sandboxes == [True, True]
        assert "this machine has no sandbox" in app.open("/").text
    assert teacher.reviews()["di_104"] == "ungraded"


def test_the_second_of_two_tabs_is_refused_with_what_changed_and_what_was_typed(app):
    first, second = (form_for(app.student("flo_106"), "mark", VECTORS) for _ in range(2))
    app.send(first, points="3", reason="Nearly.")
    refusal = app.send(second, 409, points="1", reason="My long reason.").text
    assert f"3 of 4 for {VECTORS} “Nearly.”" in refusal and "My long reason." in refusal
    assert app.desk.mark_of("flo_106").tasks[VECTORS].points == 3


def test_of_forms_that_arrive_together_one_is_saved_for_each_student(app, teacher):
    labels = ["ada_101", "flo_106"] * 3
    forms = [form_for(app.student(label), "mark") for label in labels]

    def send(form):
        with contextlib.closing(Desk(teacher.out)) as desk:  # as if in a process of its own
            with one_at_a_time:  # a process never builds two apps at once
                visitor = Visitor(desk)
            together.wait()
            return visitor.send(form, None, points="7").status_code

    one_at_a_time, together = threading.Lock(), threading.Barrier(len(forms), timeout=60)
    with concurrent.futures.ThreadPoolExecutor(len(forms)) as pool:
        statuses = list(pool.map(send, forms))
    assert sorted(statuses) == [303, 303, 409, 409, 409, 409]
    assert len(app.desk.book.ledger.decisions()) == 2


def test_every_kind_of_form_is_refused_when_it_is_out_of_date(app):
    review = app.review("ed_105").select_one(".question")
    late, card = app.open("/late").select_one("main form"), app.card("ada_101")
    rubric = app.open(f"/questions/{QUESTION}").select_one(".boxes")
    download = app.open("/upload").select_one("[data-download]")
    days = f"days:{key_of('bo_102')}"
    app.send(review, choice="adopt")
    app.send(late, **{days: "1"})
    assert "refusal" not in app.mark(card, "1")
    app.send(rubric, **{"points of reason": "1"})
    undo = app.student("bo_102").select_one("[action='/undo']")
    app.send(undo)

    assert "4 of 11 for the final mark" in app.send(review, 409, choice="replace").text
    assert f"1 of 2 for {QUESTION}" in app.mark(card, "2")["refusal"]
    assert "is worth 1 point" in app.send(rubric, 409, **{"points of reason": "0"}).text
    assert "Withdrawn: Counted as 1 day late" in app.send(undo, 409).text
    assert "4 of 11 for the final mark" in app.send(download, 409).text
    app.change("bo_102", "days", days="3")
    assert "Counted as 3 days late" in app.send(late, 409, **{days: "2"}).text


def test_a_form_is_refused_after_grade_has_brought_new_work(app, teacher):
    form = form_for(app.student("flo_106"), "mark", VECTORS)
    untouched = form_for(app.student("ada_101"), "mark", VECTORS)
    teacher.collect({f"flo_106_9030_{EX1}.py": work()})
    teacher.grade()
    assert "flo_106: new work has been handed in." in app.send(form, 409, points="1").text
    app.send(untouched, points="1")


def test_a_decision_is_saved_while_another_run_has_the_folder(app, teacher, monkeypatch):
    monkeypatch.setattr(output_writer, "QUIET_SECONDS", 0.01)
    tried, written, update = threading.Event(), threading.Event(), app.desk.outputs.update

    def watched_update():
        try:
            update()
            written.set()
        finally:
            tried.set()

    monkeypatch.setattr(app.desk.outputs, "update", watched_update)
    app.desk.outputs.start()
    with locked_ledger(teacher.out):
        app.change("ada_101", "mark", points="7")
        assert tried.wait(60) and teacher.column()["ada_101"] == ""
    assert written.wait(60) and teacher.column()["ada_101"] == "7"
