"""The pages of a matching project: its records, and their clusters."""
