"""One module per runner."""
