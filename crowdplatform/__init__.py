"""The site. Its Python names are private, but for those in `crowdplatform.client`."""

__version__ = "2.0.0"
