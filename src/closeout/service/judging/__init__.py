"""From stored evidence and the present files to a verdict."""
