"""The dispatch rules: state + event -> effects. No I/O, no clock."""
