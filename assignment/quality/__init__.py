"""How good the results are: the model's estimate, the audit's measure, and what to do next."""
