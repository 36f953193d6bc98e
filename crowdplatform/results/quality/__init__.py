"""Measures of quality: the audit's figures, agreement, and each worker's record."""
