"""The checks that `verify` runs against a site's stored data."""
