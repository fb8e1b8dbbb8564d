"""Grade the one submission in Gradescope's folder."""

import json
import time
from pathlib import Path
from typing import Any

from eigencheck.problems.sheet import plain_id
from eigenlings.atomic import write_atomically
from eigenlings.container.shipping import shipped_assignment
from eigenlings.content.assignment import Assignment
from eigenlings.content.problem_key import stored_key
from eigenlings.errors import KitError
from eigenlings.gradescope.autograder_zip import OPTIONS
from eigenlings.gradescope.results_file import results_json
from eigenlings.intake import read_folder
from eigenlings.judge import Judge
from eigenlings.marks.policy import late_policy_of
from eigenlings.marks.problem_ids import with_id_checked


def autograde(home: Path) -> None:
    """Grade the submission, and write results.json.

    If the kit or the machine fails, no file is written, because Gradescope would record any
    results.json as the student's score.
    """
    started, source = time.monotonic(), home / "source"
    assignment = shipped_assignment(source)
    assert assignment.seed is not None
    submission = read_folder(home / "submission", "student", assignment)
    with Judge(assignment, assignment.seed, [source, home / "results", home]) as judge:
        result = judge.grade(submission)
    if not result.tasks and not submission.review_reason:
        raise KitError(result.reason)
    times = home / "submission_metadata.json"
    is_needed = late_policy_of(assignment).costs_points or times.exists()
    metadata = json.loads(times.read_bytes()) if is_needed else {}
    if result.problem_ids and (users := metadata.get("users")):
        result = with_id_checked(result, _ids_of(users, assignment))
    before_due = json.loads((source / OPTIONS).read_bytes())["before_due"]
    results = results_json(result, submission.sources, assignment, metadata, before_due)
    results["execution_time"] = round(time.monotonic() - started)
    write_atomically(home / "results" / "results.json", json.dumps(results, indent=1))


def _ids_of(users: list[dict[str, Any]], assignment: Assignment) -> set[str]:
    """Return the ids that Gradescope has for these users, and their other ids on the roster."""
    known = [user.get(name) for user in users for name in ("email", "sid", "name")]
    ids = {plain_id(str(each)) for each in known if each}
    roster = key.students if (key := stored_key(assignment)) else {}
    versions = {roster[id] for id in ids if id in roster}
    return ids | {id for id, version in roster.items() if version in versions}
