import pytest

from textseam.evaluation.boundary_metrics import boundary_f1, gaps_of, pk, window_diff

GOLD = gaps_of([0, 4], 8)  # segments of 4, so the window is 2 and there are 6 of them


@pytest.mark.parametrize(
    ("starts", "wrong_for_pk", "wrong_for_window_diff"),
    [([0, 4], 0, 0), ([0], 2, 2), ([0, 5], 2, 2), ([0, 4, 5], 1, 2), (range(8), 4, 6)],
)
def test_worked_examples(starts, wrong_for_pk, wrong_for_window_diff):
    found = gaps_of(list(starts), 8)
    assert pk(GOLD, found) == pytest.approx(100 * wrong_for_pk / 6)
    assert window_diff(GOLD, found) == pytest.approx(100 * wrong_for_window_diff / 6)


def test_f1_counts_exact_matches_over_all_documents():
    assert boundary_f1([(GOLD, gaps_of([0, 4, 5], 8)), (GOLD, gaps_of([0], 8))]) == 0.5
