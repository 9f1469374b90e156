"""The programs that a member can be."""
