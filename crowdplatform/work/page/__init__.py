"""The parts of the labelling page: a question's layout, and each field's controls."""
