"""Comparing policies live: setting up the arms, and keeping their books."""
