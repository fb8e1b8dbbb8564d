"""Decide a task's verdict from the results of the student's function, and explain the verdict."""
