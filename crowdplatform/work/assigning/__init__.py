"""Choosing a worker's next HIT, or saying why there is none."""
