"""From a shell call to check results."""
