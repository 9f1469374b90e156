"""The console's screens. They lay out widgets and forward intent; they decide nothing."""
