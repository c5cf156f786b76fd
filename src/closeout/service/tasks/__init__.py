"""Making, changing and deleting contracts and their criteria."""
