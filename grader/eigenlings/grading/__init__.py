"""Manage an output folder: store work and decisions, grade the work, and write the outputs."""
