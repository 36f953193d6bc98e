"""Opening an upload, which may be loose files or ZIP archives."""
