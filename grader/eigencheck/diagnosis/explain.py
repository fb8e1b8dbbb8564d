"""Build the message that explains why a call returned no value."""

from eigencheck.tasks.case import Fault
from eigencheck.tasks.task import Task

DEATHS = {
    "exit": "ended the whole Python process",
    "crash": "crashed Python itself",
    "disk": "wrote more than the disk limit allows",
    "threads": "started more threads than are allowed",
}
_ADVICE = {
    "MemoryError": "It asked for more memory than the limit allows.",
    "RecursionError": "A function keeps calling itself and never reaches a case that stops.",
    "EOFError": "Do not call input(). A function gets all that it needs from its arguments.",
    "SystemExit": "A function has to return its result, not exit.",
    "PermissionError": "Graded code cannot use the network, start programs or read other files.",
}


def explain(fault: Fault, task: Task) -> str:
    """Return the message for a fault, without its source line, which is shown separately."""
    match fault.kind:
        case "missing" if fault.name == task.function:
            return "Not started."
        case "missing":
            return f"It calls {fault.name or 'a function'}, which is not written yet."
        case "misplaced" if fault.name == "misspelt":
            return (
                f"There is no function {task.function}, but there is "
                f"{fault.text or 'one with a name like it'}. Names must match exactly, capitals "
                "too: rename it."
            )
        case "misplaced" if fault.name == "nested":
            return (
                f"{task.function} is defined inside something else, where nothing can call it. "
                "Move its `def` to the left margin."
            )
        case "misplaced":
            return (
                "The line `raise NotImplementedError` is still there, and stops the function "
                "before it can return. Delete that line."
            )
        case "banned":
            ban = next(ban for ban in task.by_hand if ban.what == fault.name)
            routine = f" ({fault.text})" if fault.text else ""
            return f"This task is done by hand, but your code calls {ban.what}{routine}. {ban.why}"
        case "timeout":
            return (
                "Too slow: it was stopped at the time limit. Look for a loop that never ends, "
                "or for work that whole-array operations would do faster."
            )
    return f"Your code {describe(fault)}. {_ADVICE.get(fault.name, '')}".rstrip()


def describe(fault: Fault) -> str:
    """Return words that complete "Your code ...", for a call or a top-level statement."""
    detail = f": {fault.text.rstrip('. ')}" if fault.text else ""
    match fault.kind:
        case "syntax":
            return f"has a syntax error{detail}"
        case "lacks":
            return f"imports {fault.name or 'a package'}, which is not installed"
        case "died":
            return DEATHS[fault.name]
        case "timeout":
            return "took too long"
        case "missing":
            return f"calls {fault.name or 'a function'}, which is not written yet"
    return f"raised {'an exception' if fault.name in ('', 'Exception') else fault.name}{detail}"
