"""The HTML report and the Markdown receipt. Words are chosen in Python; templates lay them out."""
