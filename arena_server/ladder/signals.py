from django.dispatch import Signal

match_started = Signal()
"""Sent with `match` and `seats`, inside the claim's transaction."""

competition_closed = Signal()
"""Sent with `competition`, inside the transaction that makes its places final."""

trial_failed = Signal()
"""Sent with `version`, inside the transaction of its trial's result."""

match_finished = Signal()
"""Sent with `result`, last thing inside the result's transaction. A receiver that raises undoes it all."""
