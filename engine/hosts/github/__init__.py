"""GitHub, through `gh`."""
