"""Writing an import's rows where nobody sees them, until `Stage.publish` shows them all."""
