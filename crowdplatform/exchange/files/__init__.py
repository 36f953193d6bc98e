"""Uploaded files: receiving them and storing them."""
