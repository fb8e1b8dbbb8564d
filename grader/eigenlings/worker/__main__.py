"""Run a worker without a sandbox.

The arguments are the grader's process id, the memory limit in MB, and the libraries to preload.
"""

import sys

from eigencheck.runtime.libraries import preload
from eigencheck.runtime.serving import serve
from eigenlings.forking import die_with

die_with(int(sys.argv[1]))
for library in sys.argv[3:]:
    preload(library)
if sys.platform == "linux":  # elsewhere the watchdog enforces the limit
    from eigenlings.sandbox.resource_limits import limit_memory

    limit_memory(float(sys.argv[2]))
serve()
