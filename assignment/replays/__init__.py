"""Running a policy against recorded answers."""
