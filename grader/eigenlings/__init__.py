"""The instructor's side of the kit.

This file imports nothing, because every worker process has to import this package.
"""
