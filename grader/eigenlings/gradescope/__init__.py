"""Build an autograder zip for Gradescope, and grade submissions when run there."""
