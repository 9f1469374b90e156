"""The pure planner: roster + probes + choices -> plan."""
