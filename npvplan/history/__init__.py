"""Files to typed tables, vendor joins, and the timeline of what was known when. Knows nothing of models or money."""
