"""Workers who come from a panel, such as Prolific."""
