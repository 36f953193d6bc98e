"""Fitting every field to the answers so far, which makes a snapshot."""
