"""Reading how much a runner's configuration asks of it."""
