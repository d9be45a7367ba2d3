"""What the seats are asked to write."""

from random import Random

_FORMS = (
    *("a poem", "a fable", "a letter of apology", "an advertisement", "a speech", "a diary entry"),
    *("a riddle", "a review", "the opening of a novel", "a dialogue", "a lullaby", "a news report"),
)
_SUBJECTS = (
    *("a lighthouse with no sea", "the last bus of the night", "a borrowed umbrella", "a town that moves"),
    *("a clock that runs backwards", "an honest thief", "the first day of frost", "a map with a mistake"),
    *("a machine that wants a holiday", "two rival bakers", "a door that nobody uses", "a forgotten word"),
    *("a garden on the moon", "a retired dragon", "an unanswered telephone", "a bridge built too short"),
)
_DEMANDS = (
    *("Make it funny", "Make it quietly sad", "End on a surprise", "Write it for a child of six"),
    *("Let an object speak", "Use no adjectives", "End with a question", "Set it in one minute"),
    *("Address the reader as you", "Mention three colours", "Tell it backwards", "Let the speaker be wrong"),
)


def brief_of(seed: int) -> str:
    form, subject, demand = map(Random(f"writing-contest/{seed}").choice, (_FORMS, _SUBJECTS, _DEMANDS))
    return f"Write {form} about {subject}. {demand}."
