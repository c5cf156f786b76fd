"""Whether the tests ask less than they did."""
