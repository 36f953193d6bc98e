"""Setting the database up, upgrading it, backing it up and restoring it."""
