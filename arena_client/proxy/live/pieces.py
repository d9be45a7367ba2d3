"""Cuts what is to be sent into messages."""

from collections.abc import Iterable

# Escaped as JSON, a character can take six bytes.
CHARACTERS_A_MESSAGE = 2**17


def as_many_as_fit(texts: Iterable[str]) -> list[str]:
    """At least one, if there is any."""
    taken: list[str] = []
    room = CHARACTERS_A_MESSAGE
    for text in texts:
        room -= len(text) + 1
        if taken and room < 0:
            break
        taken.append(text)
    return taken
