"""Parsing commands."""
