"""How an exchange with an arena fails."""

from arena_core.errors import OutageError


class RefusalError(OutageError):
    """The arena answered, and said no. It has no error codes, so its words are all there is to go by."""

    def __init__(self, words: str, *, is_final: bool) -> None:
        super().__init__(
            "ArenaRefused", f"The arena refused a request ({words}). If this lasts, ask its staff."
        )
        self.words = words
        self.is_final = is_final
        """It found fault with the request, and did not merely fail to carry it out."""


class TooLargeError(RefusalError):
    def __init__(self) -> None:
        super().__init__("it is too large", is_final=True)


class LadderOffError(OutageError):
    def __init__(self) -> None:
        super().__init__(
            "LadderOff", "The arena's ladder is switched off. Wait for its staff to switch it on."
        )
