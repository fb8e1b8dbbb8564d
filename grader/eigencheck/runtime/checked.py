"""Hold the result of a task that is not judged on cases: a pytest test, or a student's check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from eigencheck.diagnosis.verdict import Status, Verdict
from eigencheck.tasks.case import Case, Fault, Outcome, Trial

_STATUSES: dict[str, Status] = {"missing": "missing", "timeout": "timeout", "banned": "failed"}


@dataclass(frozen=True)
class Checked:
    status: Status
    share: float = 0  # of the task's points
    message: str = ""
    fault: Fault | None = None
    # The message of each mistake that was recognised, by its id.
    mistakes: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    # For a public test: pytest's report of the failure, and what the code printed.
    failure: str = ""
    printed: str = ""
    # If the test could not judge the student's work, a sentence that gives the reason.
    doubt: str = ""

    @property
    def verdict(self) -> Verdict:
        failure = Trial(Case((), None), Outcome(fault=self.fault)) if self.fault else None
        return Verdict(self.status, self.share, self.message, self.mistakes, failure)


def status_for(fault: Fault) -> Status:
    return _STATUSES.get(fault.kind, "error")
