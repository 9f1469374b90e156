"""The slow effects. Each is safe to do again after a crash, and comes back as an event."""
