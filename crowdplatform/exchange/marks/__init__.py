"""The file formats of spans and boxes. Each module reads and writes one, and needs no database."""
