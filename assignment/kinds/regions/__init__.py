"""What spans and boxes share. Each is a set of labelled regions, and one model serves both."""
