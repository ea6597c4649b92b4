import pytest
from hypothesis import given
from hypothesis import strategies as st

from iffgate.measure.rates import Rate


@pytest.mark.parametrize(
    ("count", "total", "interval"),
    [(0, 10, (0, 0.2775)), (5, 10, (0.2366, 0.7634)), (81, 263, (0.2553, 0.3662)), (10, 10, (0.7225, 1))],
)
def test_the_interval_is_wilsons(count, total, interval):
    assert Rate(count, total).interval == pytest.approx(interval, abs=5e-5)


def test_nothing_measured_allows_any_rate():
    assert Rate.of([]).interval == (0, 1)
    assert str(Rate.of([])) == "0 of 0"


def test_a_rate_shows_its_count_and_interval():
    assert str(Rate.of([True, False] * 5)) == "5 of 10, 50.0% (23.7% to 76.3%)"


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_the_interval_holds_the_rate_and_narrows_with_more_data(count, others):
    low, high = Rate(count, count + others).interval
    ten_low, ten_high = Rate(10 * count, 10 * (count + others)).interval
    assert 0 <= low <= count / (count + others) + 1e-12 < high <= 1
    assert ten_high - ten_low < high - low
