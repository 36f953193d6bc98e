"""How amounts of money are stored and written."""

from decimal import Decimal
from typing import Any

from django.db import models


def money_field(**options: Any) -> "models.DecimalField[Decimal, Decimal]":
    # SQLite keeps 15 significant digits. Do sums in Python, where they stay decimal.
    return models.DecimalField(max_digits=14, decimal_places=4, **options)


def format_money(amount: Decimal) -> str:
    """Return an amount such as 12.00, 1,200.50 or 0.0125: with cents, and more digits if it has
    any.
    """
    whole, _, fraction = f"{amount:,.4f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
