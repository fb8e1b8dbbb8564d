"""Copy a submission out of the exchange without following symbolic links.

Students control their folders in the exchange. nbgrader would follow a link there with the
instructor's permissions. A student could then submit the solutions, or another student's work.
"""

import errno
import logging
import os
import shutil
import stat
from fnmatch import fnmatch
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from eigenlings.atomic import write_atomically
from eigenlings.course.folders import TIMESTAMP, is_safe_id
from eigenlings.intake.ignored import MADE_BY_VENV

# This file is written in place of a submission that could not be copied. It states the cause.
NOT_COLLECTED = "NOT-COLLECTED.txt"
MAX_ENTRIES = 20_000


def collect(course: CourseDirectory, source: str, destination: str, log: logging.Logger) -> None:
    student, _, timestamp, *_ = Path(source).name.rsplit("+", 3)
    if not is_safe_id(student):
        log.error("Not collecting %a: formgrader cannot show this student id safely", source)
        return
    # nbgrader treats any existing folder as collected, so copy to a temporary folder and rename it.
    partial = Path(destination).with_name(f".{Path(destination).name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        _copy(course, source, partial)
    except (_NotCollected, OSError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise  # a full disk is not the student's fault
        cause = str(error) if isinstance(error, _NotCollected) else "a part of it cannot be read"
        log.warning("%s could not be collected: %s", source, cause)
        shutil.rmtree(partial, ignore_errors=True)
        write_atomically(partial / NOT_COLLECTED, cause)
    write_atomically(partial / TIMESTAMP, timestamp)
    if course.groupshared:
        for folder, _, _ in os.walk(partial):
            Path(folder).chmod(0o2775)
    partial.rename(destination)


class _NotCollected(Exception):
    pass


def _copy(course: CourseDirectory, source: str, destination: Path) -> None:
    if not stat.S_ISDIR(os.lstat(source).st_mode):
        raise _NotCollected("it is not a folder")
    room, entries = 1000 * course.max_dir_size, 0
    # Use file descriptors, so that a file cannot be replaced by a link between the check and the
    # read.
    for folder, folders, files, descriptor in os.fwalk(source, onerror=_if_unreadable):
        here = destination / Path(folder).relative_to(source)
        here.mkdir(parents=True)
        # A virtual environment is not part of the submission, and would use up the size limit.
        is_environment = "pyvenv.cfg" in files
        folders[:] = [
            name
            for name in folders
            if _is_wanted(course, name) and not (is_environment and name.lower() in MADE_BY_VENV)
        ]
        names = [*folders, *(name for name in files if _is_wanted(course, name))]
        if (entries := entries + len(names)) > MAX_ENTRIES:
            raise _NotCollected(f"it holds over {MAX_ENTRIES} files")
        if len(os.fsencode(here)) > 700:
            raise _NotCollected("its folders are nested too deeply")
        for name in names:
            mode = os.lstat(name, dir_fd=descriptor).st_mode
            if stat.S_ISLNK(mode):
                (here / name).symlink_to(os.readlink(name, dir_fd=descriptor))
            elif stat.S_ISREG(mode):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with os.fdopen(os.open(name, flags, dir_fd=descriptor), "rb") as file:
                    size = os.fstat(file.fileno()).st_size
                    if (room := room - size) < 0:
                        raise _NotCollected(f"it is over {course.max_dir_size} kB")
                    (here / name).write_bytes(file.read(size))


def _is_wanted(course: CourseDirectory, name: str) -> bool:
    return name != TIMESTAMP and not any(fnmatch(name, glob) for glob in course.ignore)


def _if_unreadable(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise error
