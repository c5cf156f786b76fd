"""One module per parser.

Each has `seeds()`, which gives the first inputs, and `prepare(folder)`, which gives the function
that is fed. `LONGEST` bounds an input. `WORDS` and `mutate` are optional aids to the fuzzer.
"""

NAMES = ("shell", "summaries", "logs", "claims", "slash")
