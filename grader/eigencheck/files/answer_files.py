"""Write and read the Markdown file in which a student answers a written question."""

ANSWERS = "answers"
ANSWER_LINE = "**Write your answer below this line.**"
# In a notebook, an answer's cell has this tag, and starts with this text.
WRITTEN_TAG = "eigenlings-written"
PLACEHOLDER = "*Double-click here, and write your answer.*"


def answer_path(label: str) -> str:
    """Return an answer file's path.

    `label` is MODULE for a module's first question, and MODULE-NAME for the others.
    """
    return f"{ANSWERS}/{label}.md"


def answer_file(module: str, question: str) -> str:
    return f"# {module}\n\n{question}\n\n{ANSWER_LINE}\n\n"


def answer_in(text: str) -> str | None:
    """Return the text below the answer line, or None if the student has removed that line."""
    _, line, answer = text.partition(ANSWER_LINE)
    return answer.strip() if line else None
