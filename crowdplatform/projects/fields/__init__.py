"""A project's fields, their labels, and the values that they take."""
