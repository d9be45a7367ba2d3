"""Why a provider's webhook is turned away."""


class ForgedError(Exception):
    """Its signature is missing, wrong or too old."""


class UnreadableError(Exception):
    """It is not of the form that we know."""
