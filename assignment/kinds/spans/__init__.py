"""Spans: labelled stretches of a text."""
