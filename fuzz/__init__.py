"""Coverage-guided fuzzing of the parsers. Needs atheris: `python -m fuzz TARGET FOLDER`."""
