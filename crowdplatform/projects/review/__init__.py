"""The requester's checks of the work: reviews, audits, lessons and notes to workers."""
