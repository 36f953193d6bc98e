"""Language models as workers: setting one up, asking it within a cap, and judging it."""
