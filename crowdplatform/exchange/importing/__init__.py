"""An import, from its upload and preview to its rows appearing in the project, and undoing it."""
