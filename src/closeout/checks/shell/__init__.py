"""A small model of shell execution: every way in which a call may have gone."""
