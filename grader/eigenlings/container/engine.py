"""Find Docker or Podman, and have it build and run the kit's image."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

from eigenlings.container import shipping
from eigenlings.content.assignment import Assignment
from eigenlings.content.settings import FILE_NAME
from eigenlings.errors import KitError

DEFAULT_BASE = f"docker.io/library/python:{shipping.PYTHON_VERSION}-slim"
_ANSWER_SECONDS = 20
# What the judge needs to confine workers where the container's kernel has no Landlock.
_CAPABILITIES = "CHOWN DAC_OVERRIDE FOWNER KILL MKNOD SETFCAP SETGID SETUID SYS_CHROOT"
_RECIPE = """\
FROM {base}
LABEL eigenlings=judge
USER root
COPY . /grader
RUN sh /grader/install.sh
ENV PYTHONPATH=/grader/kit
ENTRYPOINT ["{python}", "-P", "-m", "eigenlings.container.inside"]
CMD []
"""


def find_engine() -> str:
    """Return the name of the first container engine that is installed and running."""
    installed = [name for name in ("docker", "podman") if shutil.which(name)]
    for engine in installed:
        if _succeeds(engine, "info"):
            return engine
    fix = (
        f"{' and '.join(installed)} did not answer. Start it (open Docker Desktop, or run "
        f"`podman machine start`), and check that `{installed[0]} info` works"
        if installed
        else "neither is installed. Install Docker Desktop or Podman, and run this again"
    )
    raise KitError(
        f"the sandbox needs Docker or Podman here, but {fix}. Or, if you "
        "trust the code with all your files, pass --no-sandbox "
        f"(for nbgrader, set sandbox = false in {FILE_NAME})"
    )


def built_image(engine: str, assignment: Assignment) -> str:
    """Build the image if necessary, and return its name. The name is a digest of its contents."""
    base = assignment.container_base or DEFAULT_BASE
    files = shipping.kit_files(assignment)
    files["Dockerfile"] = _RECIPE.format(base=base, python=shipping.PYTHON).encode()
    digests = [(name, hashlib.sha256(content).digest()) for name, content in files.items()]
    image = f"localhost/eigenlings:{hashlib.sha256(ascii(digests).encode()).hexdigest()[:16]}"
    if _succeeds(engine, "image", "inspect", image):
        return image
    print(f"Building {image} from {base}. It takes a few minutes, once.", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="eigenlings-") as folder:
        shipping.write_files(files, Path(folder))
        build = [engine, "build", "--tag", image, folder]
        if subprocess.run(build, stdin=subprocess.DEVNULL, stdout=2, check=False).returncode:
            raise KitError(
                f"{engine} could not build the image; see its error above. Building needs the "
                f"network, and a Debian or Ubuntu image as container_base in {FILE_NAME}"
            )
    return image


def start(engine: str, image: str, errors: IO[bytes]) -> "subprocess.Popen[bytes]":
    """Start the container. It has no access to the host's folders, and exits when stdin closes."""
    options = ["--rm", "--interactive", "--network=none", "--log-driver=none", "--pull=never"]
    options += ["--security-opt=no-new-privileges", "--cap-drop=ALL"]
    options += [f"--cap-add={name}" for name in _CAPABILITIES.split()]
    return subprocess.Popen(
        [engine, "run", *options, image],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=True,  # the kit handles Ctrl-C, by closing the input
    )


def _succeeds(*command: str) -> bool:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0
