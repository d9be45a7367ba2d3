import pytest

from arena_core.backoff import Backoff
from arena_core.units import byte_count, readable_size, seconds
from arena_core.verdict import Reason, Verdict


def test_durations_and_sizes_read_as_in_kubernetes():
    assert [seconds(text) for text in ("250ms", "1.5s", "1h30m")] == [0.25, 1.5, 5400]
    assert [byte_count(text) for text in ("7", "2k", "1.5Mi", "2Gi")] == [7, 2000, 1572864, 2**31]
    assert [readable_size(size) for size in (7, 1572864, 2**31)] == ["7 bytes", "1.5 MiB", "2 GiB"]


@pytest.mark.parametrize(
    ("verdict", "result", "fault", "winner"),
    [
        (Verdict.played(2, Reason.RULES, ""), "Player2Win", "none", 2),
        (Verdict.played(2, Reason.SURRENDER, ""), "Player1Surrender", "none", 2),
        (Verdict.played(None, Reason.STEP_LIMIT, ""), "Tie", "none", None),
        (Verdict.forfeited([1], Reason.TIMEOUT, ""), "Player1TimeOut", "seat1", 2),
        (Verdict.forfeited([2], Reason.ILLEGAL_MOVE, ""), "Player2Crash", "seat2", 1),
        (Verdict.forfeited([1, 2], Reason.CRASH, ""), "Tie", "both", None),
        (Verdict.never_played([2], Reason.BAD_BOT_ZIP, ""), "InitializationError", "seat2", None),
        (Verdict.game_failed(Reason.GAME_HUNG, ""), "Error", "game", None),
    ],
)
def test_every_verdict_has_one_of_ai_arenas_results_and_names_whose_fault_it_was(
    verdict, result, fault, winner
):
    assert (verdict.result, verdict.fault, verdict.result.winner) == (result, fault, winner)


def test_waits_double_up_to_a_bound_and_start_over():
    backoff = Backoff(1, 4)
    for ceiling in (1, 2, 4, 4):
        assert ceiling / 2 <= backoff.next_seconds() <= ceiling
    backoff.reset()
    assert backoff.next_seconds() <= 1
