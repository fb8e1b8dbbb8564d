"""What an author declares: a task, its cases, and how its results are judged."""
