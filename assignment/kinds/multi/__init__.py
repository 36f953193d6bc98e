"""Tags: any number of labels, or none."""
