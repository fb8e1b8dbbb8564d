"""Let pytest tests in a trusted process use a student's module that lives in a worker.

Each side has a `Peer`. Plain data is copied. Any other object is passed as a handle.
"""

MAX_MESSAGE = 32 * 2**20  # the most bytes that one call may send
