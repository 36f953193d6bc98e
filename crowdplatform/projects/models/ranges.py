"""The validators of a setting that has a lowest and a highest value."""

from django.core.validators import MaxValueValidator, MinValueValidator


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]
