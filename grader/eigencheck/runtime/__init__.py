"""Run and score a student's program, in the same way for the self-check and for the judge.

In the worker: serving, program, statements, substitutes, surroundings, libraries, faults.
In the process that calls the worker: scoring, examples, runner, dialogue, replies.
Between them: messages, encoding.
"""
