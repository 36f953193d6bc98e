"""Files that come before their project: keeping them, and finding out what is in them."""
