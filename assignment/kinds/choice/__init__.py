"""One label from a list or a taxonomy."""
