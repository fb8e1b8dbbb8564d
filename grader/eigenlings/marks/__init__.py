"""Define grading results and decisions, and compute the final mark from them."""
