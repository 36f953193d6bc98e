"""Settling the results that are sure enough, and reading the feed that reports them."""
