"""What a running lane calls: gates, slots, records and hooks."""
