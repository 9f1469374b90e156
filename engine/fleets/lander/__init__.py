"""The `land` fleet, the only code that merges."""
