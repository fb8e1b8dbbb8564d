"""The process in which a student's code runs. It never holds a secret, and is never trusted."""
