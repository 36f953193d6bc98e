"""Cutting a long text down to the words around its spans, for where there is little room."""

from collections.abc import Sequence
from typing import Any

Span = dict[str, Any]
#: How many characters stay on each side of a span.
CONTEXT = 30
GAP = " … "


def excerpt(text: str, spans: Sequence[Span], longest: int) -> tuple[str, list[Span]]:
    """Return about `longest` characters of the text, and the spans in them at their new places."""
    waiting = sorted(spans, key=lambda span: span["start"])
    if len(text) <= longest:
        return text, waiting
    shown, moved, room, reached = "", [], longest, 0
    for start, end in _windows(waiting) or [[0, longest]]:
        if room <= CONTEXT:
            break
        reached = min(end, start + room, len(text))
        shown += GAP if start else ""
        shift = len(shown) - start
        moved += [
            span | {"start": span["start"] + shift, "end": min(span["end"], reached) + shift}
            for span in waiting
            if start <= span["start"] < reached
        ]
        shown += text[start:reached]
        room -= reached - start
    return shown + GAP * (reached < len(text)), moved


def _windows(spans: Sequence[Span]) -> list[list[int]]:
    """Return the start and end of each stretch to keep. Stretches that touch are joined."""
    windows: list[list[int]] = []
    for span in spans:
        start, end = max(span["start"] - CONTEXT, 0), span["end"] + CONTEXT
        if windows and start <= windows[-1][1]:
            windows[-1][1] = max(windows[-1][1], end)
        else:
            windows.append([start, end])
    return windows
