"""Files in and out."""

import os

# Arrow's own allocator reserves a gigabyte of addresses, and keeps what it has freed.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
