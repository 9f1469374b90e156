"""The console's widgets: data in, messages out."""
