"""What is derived from the facts: snapshots, results, worker quality and quality estimates."""
