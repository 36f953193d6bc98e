"""Free text, which is collected and never aggregated."""
