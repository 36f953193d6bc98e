"""Creating a project, changing its settings, and starting, ending, cloning or deleting it."""
