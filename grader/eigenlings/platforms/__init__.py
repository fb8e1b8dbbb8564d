"""Read learning platforms' downloads, and write the marks and feedback to upload to them."""

from eigenlings.platforms.downloads import is_bulk_download, owners
from eigenlings.platforms.feedback_archive import Delivery, feedback_files, why_no_feedback
from eigenlings.platforms.gradebook import Gradebook, GradebookRow
from eigenlings.platforms.interface import Account, UnsureOfReceiver
from eigenlings.platforms.registry import PLATFORMS
from eigenlings.platforms.sheets import filled_sheet, new_gradebook, read_gradebook, sources_of_rows

__all__ = [
    "PLATFORMS",
    "Account",
    "Delivery",
    "Gradebook",
    "GradebookRow",
    "UnsureOfReceiver",
    "feedback_files",
    "filled_sheet",
    "is_bulk_download",
    "new_gradebook",
    "owners",
    "read_gradebook",
    "sources_of_rows",
    "why_no_feedback",
]
