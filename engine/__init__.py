"""Everything that decides or acts. Each package imports only from those below it."""
