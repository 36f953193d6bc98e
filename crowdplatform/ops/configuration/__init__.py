"""What the operator sets: reading it, acting on it, and checking it when the site starts."""
