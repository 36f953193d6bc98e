"""The facts: projects, questions, HITs, answers and money, and the lock that guards them."""
