"""What Claude Code and Codex share: hooks of one shape, served by one resident process."""
