import numpy as np
import pandas as pd

from airside.sources.simulator import simulate
from airside.sources.simulator.traffic import push_back, serve


def departures(tables):
    flights = tables["flights"].query("direction == 'departure'").dropna(subset="runway_time")
    return flights.assign(
        taxi=(flights.runway_time - flights.block_time).dt.total_seconds() / 60,
        late=(flights.block_time - flights.scheduled_time).dt.total_seconds() / 60,
    )


def test_queue_by_hand():
    start = serve(np.array([1.0, 0, 1, 9]), np.array(["a", "a", "b", "a"]), np.array([2.0, 3, 5, 1]))
    assert start.tolist() == [3, 0, 1, 9]


def test_pushback_blocks_only_neighbours():
    stands = pd.DataFrame({"x": [0, 50, 500], "y": 0})
    assert push_back(np.array([0.0, 1, 2]), np.arange(3), stands, np.full(3, 7.0)).tolist() == [0, 7, 2]


def test_layout_is_the_papers(simulated):
    stands = simulated["stands"]
    assert stands.stand.str[0].value_counts().sort_index().tolist() == [10, 10, 20, 20, 20]
    assert stands.groupby("stand_group").zone.nunique().tolist() == [1] * 22
    assert departures(simulated).runway.nunique() == 4
    assert simulated["weather"][["wind_speed_kt", "visibility_m", "pressure_hpa"]].notna().all().all()
    assert set(simulated["true_weather"].variable) <= set(simulated["weather"])


def test_the_fastest_flights_take_the_true_unimpeded_time(simulated):
    flights = departures(simulated).merge(simulated["true_unimpeded"])
    excess = flights.taxi - flights.minutes
    assert abs(excess.quantile(0.15)) < 0.5
    assert excess[flights.restricted].mean() > excess[~flights.restricted].mean() + 3


def test_coupling_moves_departures_alone_and_the_seed_fixes_everything():
    coupled, free = simulate(days=5), simulate(days=5, coupling=0)
    assert departures(coupled).late.mean() > departures(free).late.mean() + 2
    pd.testing.assert_frame_equal(*(tables["flights"].query("direction == 'arrival'") for tables in (coupled, free)))
    pd.testing.assert_frame_equal(coupled["flights"], simulate(days=5)["flights"])
    assert not coupled["flights"].equals(simulate(days=5, seed=1)["flights"])
