"""What `aggregate` and `replay` share. They work on files alone, with no database."""
