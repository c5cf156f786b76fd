"""Snapshots, differences and path confinement."""
