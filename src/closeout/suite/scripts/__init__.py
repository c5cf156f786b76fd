"""Reading what a project's tasks and shell scripts check."""
