"""Failures that the command reports in one line."""


class KitError(Exception):
    """The kit or its set-up failed. Such a failure never gives a student a mark of 0."""

    exit_status = 1


class UsageError(KitError):
    """The command was used wrongly. The message names the cause and the fix."""

    exit_status = 2
