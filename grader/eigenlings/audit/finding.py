"""What one step of the audit found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str
    problems: list[str]
