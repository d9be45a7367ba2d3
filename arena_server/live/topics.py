"""What is said on the bus."""

REPLACED = "!"
"""Followed by a number, it tells a listener with a lower one that another has taken its place."""


def of_match(number: int) -> str:
    """It has new frames, or has ended. The text says nothing."""
    return f"match {number}"


def to_proxy(number: int) -> str:
    return f"proxy {number}"


def to_seat(number: int, seat: int) -> str:
    """An empty text says that the proxy has dialled again."""
    return f"seat {number} {seat}"


def is_replaced(own_number: int, text: str) -> bool:
    return int(text.removeprefix(REPLACED)) > own_number
