"""A person's own data: exporting all of it, and erasing it with the books left whole."""
