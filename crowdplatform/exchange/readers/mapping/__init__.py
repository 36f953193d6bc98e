"""Working out what each column of a table is for."""
