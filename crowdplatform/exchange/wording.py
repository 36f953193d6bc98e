def counted(count: int, kind: str) -> str:
    """`1 question`, `2,000 answers`, `3 gold labels`. `kind` is an `Import.Kind`."""
    plural = "gold labels" if kind == "gold" else str(kind)
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"
