"""The site. Its Python names are private, but for those of `client` and `classifier`."""

__version__ = "2.0.0"
