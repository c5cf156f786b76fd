"""Contracts, evidence and verdicts. Pure: no I/O and no clock."""
