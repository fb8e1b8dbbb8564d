"""The entry point that Gradescope's run_autograder calls. Its argument is /autograder."""

import os
import sys
from pathlib import Path

from eigencheck.runtime.threads import ONE_THREAD
from eigenlings.errors import KitError

if __name__ == "__main__":
    os.environ.update(ONE_THREAD)  # before numpy is imported
    from eigenlings.gradescope.autograder import autograde

    try:
        autograde(Path(sys.argv[1]))
    except KitError as error:
        sys.exit(f"eigenlings gave no mark, and this is not the student's fault: {error}")
