"""Declare, format and read the problems whose numbers differ from student to student."""
