"""The health check, and figures for Prometheus. Any web process gives the same answers."""
