"""What to do, and when: the cheapest sequence of strategies under budgets, lead times and contracts.

`routes.Router` finds that sequence, a route, by the mixed-integer program in `sequencing`. `events` lists a route's
dated steps, and `frontier` says what each level of budget buys and what waiting costs.
"""
