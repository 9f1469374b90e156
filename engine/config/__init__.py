"""The configuration file and the catalogue of fleets."""
