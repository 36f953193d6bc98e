"""The budget: what is spent, held and still needed, and what workers are owed."""
