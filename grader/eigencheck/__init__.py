"""What the student's self-check and the instructor's judge share.

This package is copied as it is into handouts, so it imports nothing of the kit and holds no answer.
"""
