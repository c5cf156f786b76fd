"""Auditing a past session from its log alone."""
