"""Fits and predicts, batch by batch, making each distinct fit once. Knows nothing of prices, rates or budgets."""
