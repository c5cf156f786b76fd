"""Finding, reading and auditing any host's session logs."""
