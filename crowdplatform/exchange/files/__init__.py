"""Uploaded files: receiving them, storing them, and deleting those that nothing uses."""
