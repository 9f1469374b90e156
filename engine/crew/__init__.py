"""A Director and its members: registry, broker, lifecycle and courier."""
