"""AI Arena's result types, and what each means for the two bots."""

from django.db import models


class Outcome(models.TextChoices):
    WIN = "win"
    LOSS = "loss"
    TIE = "tie"
    NONE = "none"


class Cause(models.TextChoices):
    GAME_RULES = "game_rules"
    CRASH = "crash"
    TIMEOUT = "timeout"
    RACE_MISMATCH = "race_mismatch"
    MATCH_CANCELLED = "match_cancelled"
    INITIALIZATION_FAILURE = "initialization_failure"
    ERROR = "error"


class ResultType(models.TextChoices):
    """The names are GraphQL's spelling on output."""

    MATCHCANCELLED = "MatchCancelled"
    INITIALIZATIONERROR = "InitializationError"
    ERROR = "Error"
    PLAYER1WIN = "Player1Win"
    PLAYER1CRASH = "Player1Crash"
    PLAYER1TIMEOUT = "Player1TimeOut"
    PLAYER1RACEMISMATCH = "Player1RaceMismatch"
    PLAYER1SURRENDER = "Player1Surrender"
    PLAYER2WIN = "Player2Win"
    PLAYER2CRASH = "Player2Crash"
    PLAYER2TIMEOUT = "Player2TimeOut"
    PLAYER2RACEMISMATCH = "Player2RaceMismatch"
    PLAYER2SURRENDER = "Player2Surrender"
    TIE = "Tie"

    @property
    def cause(self) -> Cause:
        return _CAUSES[self.value.removeprefix("Player1").removeprefix("Player2")]

    @property
    def was_played(self) -> bool:
        """Only such a result has a winner on record, and it needs a replay."""
        return self.cause in (Cause.GAME_RULES, Cause.CRASH, Cause.TIMEOUT)

    def outcome_for(self, seat: int) -> Outcome:
        if not self.startswith("Player"):
            return Outcome.TIE if self is ResultType.TIE else Outcome.NONE
        names_this_seat = self.startswith(f"Player{seat}")
        return Outcome.WIN if names_this_seat == self.endswith("Win") else Outcome.LOSS


_CAUSES = {
    "Win": Cause.GAME_RULES,
    "Surrender": Cause.GAME_RULES,
    "Tie": Cause.GAME_RULES,
    "Crash": Cause.CRASH,
    "TimeOut": Cause.TIMEOUT,
    "RaceMismatch": Cause.RACE_MISMATCH,
    "MatchCancelled": Cause.MATCH_CANCELLED,
    "InitializationError": Cause.INITIALIZATION_FAILURE,
    "Error": Cause.ERROR,
}
