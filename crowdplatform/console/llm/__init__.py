"""The pages on which requesters set up, try and run language models."""
