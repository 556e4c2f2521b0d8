"""The verdict, prices to negotiate with, budgets, the roadmap and sensitivity. Knows nothing of files or HTML."""
