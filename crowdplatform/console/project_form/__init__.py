"""Creating a project and changing its settings."""
