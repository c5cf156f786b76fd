"""How each kind of criterion is judged."""
