"""What one more field is worth for one record. Knows nothing of time or contracts."""
