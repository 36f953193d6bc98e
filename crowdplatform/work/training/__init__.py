"""What workers are taught: the practice round, and feedback on their answers."""
