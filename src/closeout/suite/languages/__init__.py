"""Finding the tests in a source file: one module per language."""
