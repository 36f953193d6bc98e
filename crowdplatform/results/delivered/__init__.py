"""Results that the requester has taken away, and that therefore stay as they were."""
