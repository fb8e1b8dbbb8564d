"""Define the file in which `pack` records the installed versions and the tasks that passed."""

import hashlib
import json
from dataclasses import asdict, dataclass

PACK_RECORD = "eigenlings-versions.json"


@dataclass(frozen=True)
class PackRecord:
    """The installed versions and self-check results that `pack` saves in a submission.

    A student can edit this record, so it may open a review item but never gives points.
    """

    versions: dict[str, str]
    modules: dict[str, str]  # the code_digest of each module that was packed
    passed: list[str]  # task ids

    def is_about(self, module: str, code: str) -> bool:
        """Return whether the module is unchanged since it was packed."""
        return self.modules.get(module) == code_digest(code)

    def to_bytes(self) -> bytes:
        return (json.dumps(asdict(self), indent=1) + "\n").encode()


def code_digest(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()[:16]
