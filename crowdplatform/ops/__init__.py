"""Running the site: serve, tick, demo, health, backup and verify."""
