"""The run's one report: deduplicated filings, merge order and rendering."""
