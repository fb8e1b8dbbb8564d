"""Set the size limits of one submission. docs/submissions.md states them for users."""

from eigencheck.files.code_file import LONGEST_CODE

KB = 1024
MB = 1024 * KB

SOURCE_BYTES = LONGEST_CODE  # one Python file, or the code cells of one notebook
EXPORT_BYTES = 20 * MB  # a notebook exported as a script, with its set-up cell and its pictures
ALL_SOURCE_BYTES = 4 * MB
NOTEBOOK_BYTES = 50 * MB  # with its outputs
NOTEBOOK_VALUES = 2_000_000  # in total; a parsed JSON value can take twenty times its size
UNPACKED_BYTES = 200 * MB  # the contents of its zips, plus the notebooks that are read
FILES = 2000
FOLDER_DEPTH = 64
PATH_LENGTH = 1000
ZIP_DEPTH = 3
ZIP_INDEX_BYTES = 16 * MB  # room for the names of a virtual environment's files
HELPERS = 100
CANDIDATES = 10  # files that one question offers to choose from
EVIDENCE_BYTES = 20 * MB  # total size of the files kept for the instructor to review
TAR_BYTES = 1024 * MB  # including skipped files, such as an environment's packages
TAR_MEMBERS = 100_000


class Refused(Exception):
    """A submission or file cannot be graded without a review. The message says why."""


class Damaged(Refused):
    """An archive, or a file in it, cannot be opened. The rest of the submission is still read."""


def in_units(size: int) -> str:
    return f"{size // MB} MB" if size >= MB else f"{size // KB} KB"
