"""Check that students cannot read the solutions on a JupyterHub that they share with staff."""

import os
import stat
from pathlib import Path

from eigenlings.content.curriculum import Curriculum
from eigenlings.errors import KitError


def under_jupyterhub() -> bool:
    return any(name.startswith("JUPYTERHUB_") for name in os.environ)


def refuse_exposed_answers(curriculum: Curriculum) -> None:
    history = [head for root in curriculum.roots for head in root.glob(".git/HEAD")]
    if exposed := next(filter(others_can_read, [*curriculum.secret_files(), *history]), None):
        root = next(filter(exposed.is_relative_to, curriculum.roots))
        raise KitError(
            f"other users of this JupyterHub can read the answers ({exposed}). Uninstall "
            "eigenlings from any environment that students use, and install it in one of your own: "
            "python -m venv ~/grading && chmod 700 ~/grading. If only you use this copy, "
            f"make it private: chmod go-rwx {root}"
        )


def others_can_read(file: Path) -> bool:
    """Return whether the permissions on a file and its folders let another account read it."""
    file = file.resolve()
    steps = [(folder.stat(), stat.S_IXOTH) for folder in file.parents]
    steps.append((file.stat(), stat.S_IROTH))
    return all(
        status.st_mode & bit or (status.st_mode & bit << 3 and _is_shared(status))
        for status, bit in steps
    )


def _is_shared(status: os.stat_result) -> bool:
    """Return whether the file's Unix group may include anyone except the file's owner."""
    import grp
    import pwd

    try:
        owner, group = pwd.getpwuid(status.st_uid).pw_name, grp.getgrgid(status.st_gid)
    except KeyError:
        return True
    members = {user.pw_name for user in pwd.getpwall() if user.pw_gid == group.gr_gid}
    return {group.gr_name, *group.gr_mem, *members} != {owner}
