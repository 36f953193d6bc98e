from decimal import Decimal
from typing import Any

from django.db import models


def money_field(**options: Any) -> "models.DecimalField[Decimal, Decimal]":
    # SQLite keeps 15 significant digits. Do sums in Python, where they stay decimal.
    return models.DecimalField(max_digits=14, decimal_places=4, **options)


def format_money(amount: Decimal) -> str:
    """12, 12.50 or 0.0125: no more digits than the amount needs."""
    whole, _, fraction = f"{amount:,.4f}".partition(".")
    fraction = fraction.rstrip("0")
    return f"{whole}.{fraction:0<2}" if fraction else whole
