"""Follow a page of the manual as it is printed."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

from support.the_kit import ROOT

LISTING = re.compile(
    r"(?:^(?:Create )?`(?P<file>\S+)`:\n\n)?^```(?P<kind>\w+)\n(?P<text>.*?)^```", re.M | re.S
)


def shell(script, folder, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # Every command that loads nbgrader would spend seconds on this optional part of jsonschema.
    (stubs := folder / ".stubs").mkdir(exist_ok=True)
    (stubs / "rfc3987_syntax.py").write_text("raise ImportError")
    env = {**os.environ, "PATH": path, "HOME": str(folder), "PYTHONPATH": str(stubs), **variables}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, script + done.stdout + done.stderr
    return done.stdout


def follow(page, folder):
    """Write each listing that has a file's name above it, and run each one for the shell."""
    printed = ""
    for listing in LISTING.finditer((ROOT / page).read_text(encoding="utf-8")):
        if listing["file"]:
            (folder / listing["file"]).write_text(listing["text"], encoding="utf-8")
        elif listing["kind"] == "sh":
            printed += shell(listing["text"], folder)
    return printed


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
