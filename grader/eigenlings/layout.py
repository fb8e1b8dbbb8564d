"""Where the content is, in a checkout and in an installed wheel alike."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
EIGENCHECK = PACKAGE.parent / "eigencheck"
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]

SOLUTIONS = ROOT / "solutions"
EXERCISES = ROOT / "exercises"
EXPERIMENTS = ROOT / "experiments"
LESSONS = ROOT / "docs" / "lessons"
PUBLIC = ROOT / "tests" / "public"
HIDDEN = ROOT / "tests" / "hidden"
MISTAKES = HIDDEN / "mistakes"
VARIANTS = HIDDEN / "variants"

# What students write in.
FORMATS = ("module", "notebook")


def answer_files() -> list[Path]:
    """What students must not be able to read."""
    return [*SOLUTIONS.glob("*.py"), *HIDDEN.rglob("*.py")]
