"""A fresh, unconfined worker. The arguments are the grader's process id and libraries to load."""

import sys

from eigenlings.worker.libraries import preload
from eigenlings.worker.lifetime import die_with
from eigenlings.worker.serving import serve

die_with(int(sys.argv[1]))
for library in sys.argv[2:]:
    preload(library)
serve()
