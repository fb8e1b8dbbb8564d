"""From what students really hand in to the modules that are graded. Nothing is run or unpacked."""

from eigenlings.intake.classes import open_class
from eigenlings.intake.upload import Upload, read_folder

__all__ = ["Upload", "open_class", "read_folder"]
