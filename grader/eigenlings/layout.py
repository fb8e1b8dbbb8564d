"""Locate the kit's own files, in a checkout or in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
EIGENCHECK = PACKAGE.parent / "eigencheck"
KIT_CURRICULUM = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
