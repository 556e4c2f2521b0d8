"""One loss model, the learners, and the ways to act on costs. Knows nothing of time or vendors."""
