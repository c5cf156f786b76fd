"""Tells you, from mechanical evidence, whether a coding agent's task is really done."""
