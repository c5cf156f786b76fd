"""Codex CLI."""

HOST = "codex"
