"""The export: its format, a task's line in it, and its preview."""
