"""What a question shows, and the changes that a requester can make to it."""
