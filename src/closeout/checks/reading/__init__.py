"""From what a call returned to what it proves: only what holds in every world that fits."""
