"""Use the review app without a browser: open its pages, and send their forms."""

import contextlib
from unittest import mock

from bs4 import BeautifulSoup
from support.instructor import EX1, VECTORS, QuickJudge, work
from support.platform_files import canvas_export

from eigenlings.grading import judging
from eigenlings.review_app.app import create_app
from eigenlings.review_app.desk import Desk, key_of
from eigenlings.review_app.guards import Guard

QUESTION = f"{EX1}.written"
ORIGIN = {"Origin": "http://localhost"}
HOSTILE = '"><script>alert(1)</script><img src=x>'
# One student for each of four kinds of review, and two for none. ex1 is out of 9, and 2 for words.
CLASS = {
    f"ada_101_9001_{EX1}.py": work(),
    f"ada_101_9011_{EX1}.md": r"They stay: $\frac{7 + 5}{2}$.",
    f"bo_LATE_102_9002_{EX1}.py": work(),
    "cy_103_9003_homework.pdf": "%PDF",
    "di_104_9004_first.py": work(wrong=[VECTORS]),
    "di_104_9014_second.py": work(),
    f"ed_105_9005_{EX1}.py": work(),
    f"flo_106_9006_{EX1}.py": work(wrong=[VECTORS]) + f"# {HOSTILE}\n",
    f"flo_106_9016_{EX1}.md": f'{HOSTILE} "Content-Security-Policy" content="*" Mirrored.',
}
SETTINGS = "written = true\nlate_percent_a_day = 10\ndue = 2027-02-01T23:59:00Z\n"


def grade_the_class(instructor):
    names = ["ada", "bo", "cy", "di", "ed", "flo"]
    rows = [(name, id, name, "4.00" if name == "ed" else "") for id, name in enumerate(names, 101)]
    rows.append(("zed", 199, "zed", ""))  # who handed in nothing
    (instructor.home / "export.csv").write_text(canvas_export(rows, ["eigenlings"], "11.00"))
    instructor.configure(SETTINGS)
    instructor.collect(CLASS)
    instructor.grade("--modules", "ex1", "--gradebook", "export.csv")


@contextlib.contextmanager
def quick_desk(folder, judge=QuickJudge):
    with mock.patch.object(judging, "open_judge", judge), contextlib.closing(Desk(folder)) as desk:
        yield desk
        desk.outputs.stop()


class Visitor:
    def __init__(self, desk):
        self.desk, self.guard = desk, Guard()
        self.app = create_app(desk, self.guard)
        self.app.testing = True
        self.client = self.app.test_client()
        self.client.get(f"/?token={self.guard.token}")

    def open(self, address):
        response = self.client.get(address)
        assert response.status_code == 200, response.text
        return self.parsed(response)

    @staticmethod
    def parsed(response):
        return BeautifulSoup(response.text, "html.parser")

    def student(self, label):
        return self.open(f"/students/{key_of(label)}")

    def review(self, label):
        with self.desk.turn:
            self.desk.refresh()
            (item,) = self.desk.mark_of(label).reviews
        return self.open(f"/reviews?item={item.id}")

    def send(self, form, status=303, **typed):
        """Send a form of an opened page, with the boxes as they are unless they are in `typed`."""
        boxes = form.select("input[name]:not([type=checkbox]), input[checked]")
        fields = {
            box["name"]: box.get("value", "on" if box.has_attr("checked") else "") for box in boxes
        }
        response = self.client.post(form["action"], data=fields | typed, headers=ORIGIN)
        assert status in (None, response.status_code), response.text
        return response

    def change(self, label, what, task="", **typed):
        return self.send(form_for(self.student(label), what, task), **typed)

    def mark(self, card, points="", comment="", items=""):
        """Save an answer's mark, as marking.js does."""
        fields = {"student": card["data-key"], "state": card["data-state"], "out_of": "2"}
        fields |= {"points": points, "comment": comment, "items": items}
        fields["replaces"] = card["data-shown"]
        headers = ORIGIN | {"Accept": "application/json"}
        return self.client.post(f"/answers/{QUESTION}", data=fields, headers=headers).json

    def card(self, label):
        return self.open(f"/questions/{QUESTION}").find("article", {"data-student": label})

    def total(self, label):
        """The mark on the student's page, or their status if they have none."""
        total = self.student(label).select_one(".total")
        return (total.b or total).text


def form_for(page, what, task=""):
    return next(
        form
        for form in page.select("form.change")
        if (form.select_one("[name=what]")["value"], form.select_one("[name=task]")["value"])
        == (what, task)
    )
