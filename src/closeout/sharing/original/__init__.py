"""The JSON shapes of dsh-outcome-loop, the original plugin, and its store."""
