"""Find the modules to grade in what students hand in. Nothing is run or unpacked to disk."""

from eigenlings.intake.classes import open_class
from eigenlings.intake.student_upload import Upload, read_folder

__all__ = ["Upload", "open_class", "read_folder"]
