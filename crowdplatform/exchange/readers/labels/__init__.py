"""Reading a list or a taxonomy of labels, and finding the label that a cell names."""
