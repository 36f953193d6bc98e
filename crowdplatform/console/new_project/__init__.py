"""Starting a project from its data: what we propose, and the form that can change it."""
