"""The confirmation tool."""
