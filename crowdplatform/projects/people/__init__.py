"""Who works on a project or manages it, and on what terms."""
