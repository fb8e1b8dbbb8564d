"""Name the files in a feedback zip so that each page reaches the right student or group."""

import contextlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from eigenlings.forking import forked_map
from eigenlings.platforms.gradebook import Gradebook
from eigenlings.platforms.interface import Account, Unaddressable, UnsureOfReceiver
from eigenlings.platforms.registry import PLATFORMS


class Delivery(NamedTuple):
    """A feedback page, and the students who may read it."""

    account: Account  # a group's account passes the page to every member
    rows: Collection[str]  # the gradebook ids of the students that the page is for
    page_html: str


def feedback_files(
    platform: str, deliveries: Sequence[Delivery], book: Gradebook | None
) -> dict[str, bytes] | None:
    """Return the feedback zip's files by path, or None if the platform accepts no such zip.

    A page is left out if `why_no_feedback` returns a reason for it. Raises UnsureOfReceiver if any
    page might reach the wrong student.
    """
    importer = PLATFORMS[platform]
    if not importer.takes_feedback:
        return None
    files: dict[str, bytes] = {}
    pages: dict[str | None, str] = {}

    def file_for(delivery: Delivery) -> tuple[str, bytes] | None:
        with contextlib.suppress(Unaddressable):
            return importer.feedback_file(delivery.account, delivery.page_html, book)
        return None

    own = [delivery for delivery in deliveries if delivery.account.platform == platform]
    for (account, rows, page), file in zip(own, forked_map(file_for, own), strict=True):
        if file is None:
            continue
        path, content = file
        if book and not set(importer.place(account, book).rows) <= set(rows):
            raise UnsureOfReceiver(
                f"{importer.title} would give the page for {account.label} to the wrong student"
            )
        if pages.setdefault(account.id, page) != page:
            raise UnsureOfReceiver(
                f"{importer.title} would give two different pages to {account.label}"
            )
        files[path] = content
    return files


def why_no_feedback(account: Account, book: Gradebook | None) -> str | None:
    """Return the reason why this account's page has to be left out of the zip, if any."""
    try:
        PLATFORMS[account.platform].feedback_file(account, "", book)
    except Unaddressable as reason:
        return str(reason)
    except UnsureOfReceiver:
        pass  # in this case no zip is written at all
    return None
