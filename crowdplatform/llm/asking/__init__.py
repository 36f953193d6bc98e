"""Putting one question to a language model, and reading what comes back."""
