"""Comparing policies live: fitting each arm, scoring it on the audit, and the verdict."""
