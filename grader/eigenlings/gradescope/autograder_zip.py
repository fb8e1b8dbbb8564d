"""Write the zip that an instructor uploads to Gradescope."""

import io
import json
import secrets
import stat
import tomllib
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from eigenlings.atomic import write_atomically
from eigenlings.container import shipping
from eigenlings.content.assignment import Assignment
from eigenlings.content.questions import questions_of
from eigenlings.content.settings import FILE_NAME
from eigenlings.errors import UsageError
from eigenlings.gradescope.mark import autograders_policy
from eigenlings.handout.problem_banks import issued_key
from eigenlings.text.printable import listed

OPTIONS = "gradescope.json"
# The memory and time reserved for the judge itself: loading libraries and generating cases.
_OWN_MB, _OWN_SECONDS = 400, 120
_LEAST_MB, _LEAST_MINUTES = 512, 5
_SHARE_OF_A_CORE = 0.5
_SHOWN = {
    "diagnoses": "each task's mark and diagnosis",
    "marks": "each task's mark",
    "nothing": "only whether their files could be read",
}
_SCRIPTS = {
    "setup.sh": "#!/usr/bin/env bash\nexec sh /autograder/source/install.sh\n",
    "run_autograder": (
        "#!/usr/bin/env bash\nexport PYTHONPATH=/autograder/source/kit\n"
        f"exec {shipping.PYTHON} -P -m eigenlings.gradescope /autograder\n"
    ),
}


@dataclass(frozen=True)
class Container:
    """The memory and time limits per submission that the instructor has set on Gradescope."""

    memory_mb: int
    minutes: int


def write_autograder(
    out: Path, assignment: Assignment, before_due: str | None, container: Container
) -> list[str]:
    """Write the autograder's zip, and return the messages for the instructor."""
    usual = "nothing" if assignment.is_exam else "diagnoses"
    kept, shown = _choices_in(out, assignment.name) if out.exists() else (None, usual)
    before_due = before_due or shown
    seed = next(each for each in (assignment.seed, kept, secrets.randbits(128)) if each is not None)
    # Always use the sandbox on Gradescope, even if it is disabled on this machine.
    shipped = replace(_fitted(assignment, container), seed=seed, sandbox=True)
    for task in shipped.tasks:  # load each task now, so that authors see errors before students do
        if task.has_cases:
            shipped.curriculum.reference(task)
        shipped.curriculum.hidden_half(task.module)
    issued_key(assignment)  # create the answer key, in case the handout does not exist yet
    files = {
        **{name: text.encode() for name, text in _SCRIPTS.items()},
        OPTIONS: json.dumps({"before_due": before_due}).encode(),
        **shipping.assignment_files(shipped),
        **shipping.kit_files(shipped),
    }
    write_atomically(out, _zipped(files), mode=0o600)
    total, limits = autograders_policy(shipped).max_points, shipped.limits
    modules = ",".join(shipped.curriculum.short_names(shipped.modules))
    lines = [
        f"Wrote {out}, for {modules}. It holds the solutions: keep it from students.",
        f"On Gradescope, give the autograder {total:g} points, and at least "
        f"{container.memory_mb} MB and {container.minutes} minutes.",
        f"A submission's code then has {limits.memory_mb:g} MB and "
        f"{limits.submission_seconds:g} seconds of CPU time.",
        f"Before the due date, students see {_SHOWN[before_due]}.",
        f"`eigenlings grade` marks on the same cases with --seed {seed}",
        *_left_to_grade(assignment),
    ]
    if kept not in (None, seed):
        lines.append(f"This seed replaces the earlier zip's seed, {kept}.")
    return lines


def _left_to_grade(assignment: Assignment) -> list[str]:
    """Return a message that lists the parts of the final mark that the autograder omits.

    The autograder sees only one submission, so it cannot apply them.
    """
    parts = {
        "slip days that were used before": assignment.slip_days and assignment.late_percent_a_day,
        "written answers": questions_of(assignment),
        "the groups file": assignment.groups,
    }
    left = [part for part, applies in parts.items() if applies]
    advice = "For final marks, run `eigenlings grade` on Gradescope's export of the submissions."
    return [f"The autograder leaves out {listed(left)}. {advice}"] if left else []


def _fitted(assignment: Assignment, container: Container) -> Assignment:
    """Lower the kit's limits to fit within Gradescope's limits.

    If a run exceeds Gradescope's limits, it is killed and the student gets no feedback.
    """
    if container.memory_mb < _LEAST_MB or container.minutes < _LEAST_MINUTES:
        raise UsageError(
            f"the autograder needs at least {_LEAST_MB} MB and {_LEAST_MINUTES} minutes; raise "
            "them in the assignment's settings on Gradescope, and in --memory-mb and --minutes"
        )
    seconds = (60 * container.minutes - _OWN_SECONDS) * _SHARE_OF_A_CORE
    limits = replace(
        assignment.limits,
        memory_mb=min(assignment.limits.memory_mb, container.memory_mb - _OWN_MB),
        submission_seconds=min(assignment.limits.submission_seconds, seconds),
    )
    return replace(assignment, limits=limits)


def _choices_in(out: Path, name: str) -> tuple[int, str]:
    """Return an earlier zip's seed and `before_due`, so that an update keeps them."""
    try:
        with zipfile.ZipFile(out) as earlier:
            before_due = json.loads(earlier.read(OPTIONS))["before_due"]
            settings = tomllib.loads(earlier.read(FILE_NAME).decode())
        ((found, stated),) = settings["assignments"].items()
        seed = int(stated["seed"])
    except (OSError, zipfile.BadZipFile, KeyError, ValueError):
        raise UsageError(
            f"{out} exists, and is not an eigenlings autograder; choose another --out"
        ) from None
    if found != name:
        raise UsageError(f"{out} is the autograder of {found}; choose another --out for {name}")
    return seed, before_due


def _zipped(files: shipping.Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the file permissions are used
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
