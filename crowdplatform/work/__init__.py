"""Handing out and taking in HITs, rounds, and the workers' pages."""
