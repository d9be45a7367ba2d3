"""Conditions that keep a database to the one index that gives a list in its order.

PostgreSQL takes each value to be spread evenly through a table. A bot or a competition that has stopped
playing is not, and a plan that expects to meet it soon reads back through every match since.
"""

from typing import Any

from django.db.models import Case, Q, QuerySet, Subquery, When
from django.db.models.lookups import IsNull


def only(pk: int) -> list[int]:
    """For `__in`, on a column that also leads the order. With `=`, the column would drop out of the order."""
    return [pk, -1]


def row_by_row(condition: Q) -> Q:
    """No index can serve it, and nearly every row is expected to pass. It must need no join."""
    return Q(IsNull(Case(When(condition, then=1)), False)) if condition else condition


def has_any(rows: QuerySet[Any]) -> Q:
    """Unlike `Exists`, it is never turned into a join, which may read the whole table."""
    return Q(IsNull(Subquery(rows.order_by().values("pk")[:1]), False))
