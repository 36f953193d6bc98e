from assignment.kinds.kind import LIKELIEST, Habit, Stored

__all__ = ["LIKELIEST", "Habit", "Stored"]
