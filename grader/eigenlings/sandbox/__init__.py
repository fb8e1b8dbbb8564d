"""Confinement of a worker on Linux: Landlock, seccomp, resource limits and no capabilities."""
