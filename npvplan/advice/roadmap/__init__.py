"""What to do, and when: the cheapest sequence of strategies."""
