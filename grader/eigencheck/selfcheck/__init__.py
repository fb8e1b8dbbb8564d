"""The student's self-check, behind its three doors: pytest, learn.py and a notebook's cell."""
