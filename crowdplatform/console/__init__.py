"""The requesters' admin."""
