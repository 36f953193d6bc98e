"""One file for each thing that the API offers: its serializers, then its routes."""
