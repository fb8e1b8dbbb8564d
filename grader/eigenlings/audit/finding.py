"""What one step of the audit found."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    subject: str
    problems: list[str]
    advice: list[str] = field(default_factory=list)  # suggestions, which do not fail the audit
