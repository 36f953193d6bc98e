"""Matching: a project's records, and the pairs of them that become its questions."""
