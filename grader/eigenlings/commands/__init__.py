"""The subcommands.

Each module has `add_options` and `run`. Slow imports are inside `run`, so that the program starts
quickly.
"""
