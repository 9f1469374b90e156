"""SQLite, its migrations, the doorbell and locks. Standard library only."""
