"""Run the judge in a container, for machines that cannot run the sandbox directly."""
