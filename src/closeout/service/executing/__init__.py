"""The only use cases that start a process, and only when the user asks."""
