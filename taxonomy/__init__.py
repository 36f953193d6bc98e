"""Label trees in django-mptt, and safe edits to them."""
