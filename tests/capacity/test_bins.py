import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airside.capacity.data import bins, graph
from airside.capacity.data.airport import prepare_study
from airside.capacity.settings import Settings
from airside.core.errors import InputError

ZONES = ["America/Los_Angeles", "Europe/London", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"]


def test_a_year_gives_the_papers_number_of_windows():
    assert len(bins.window_issues(np.ones(17_520, dtype=bool))) == 17_491


def test_no_window_touches_an_unusable_bin():
    usable = np.arange(62) != 30
    assert bins.window_issues(usable).tolist() == [24, 55, 56]


def test_the_first_horizon_is_the_bin_that_starts_at_the_issue_time():
    assert bins.ahead(np.arange(40), np.array([24])).tolist() == [[24, 25, 26, 27, 28, 29]]
    assert bins.lagged(np.arange(1, 5)).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(("day", "count"), [("2023-03-12", 46), ("2023-11-05", 50), ("2023-06-01", 48)])
def test_days_of_clock_change(day, count):
    noon = pd.Timestamp(f"{day} 12:00", tz="America/Los_Angeles")
    assert len(bins.half_hours(noon, noon)) == count


@given(st.sampled_from(ZONES), st.lists(st.integers(0, 365 * 1440), min_size=1, max_size=40))
def test_each_movement_lands_in_exactly_its_own_bin(zone, minutes):
    times = (pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(minutes, unit="min")).tz_convert(zone)
    clock = bins.half_hours(times.min(), times.max())
    flights = pd.DataFrame({"runway_time": times, "direction": "departure"})
    counts = bins.count_movements(flights, np.zeros(len(times), int), 1, clock)[:, 0]
    assert counts.sum(axis=0).tolist() == [0, len(times)]
    assert set(clock.minute) <= {0, 30}
    for position in np.flatnonzero(counts[:, 1]):
        assert counts[position, 1] == ((times >= clock[position]) & (times < clock[position] + bins.BIN)).sum()


def test_a_day_without_rows_is_an_outage(tables):
    flights, stands, weather = tables
    airport, periods = prepare_study(flights[flights["scheduled_time"].dt.day != 20], stands, weather, Settings())
    assert set(airport.times[~airport.recorded].day) == {20}
    assert 20 not in airport.times[periods.issues("train") + 5].day


def test_unknown_stands_still_count_for_the_airport(tables, case):
    flights, stands, weather = tables
    airport, _ = prepare_study(flights, stands.head(4), weather, Settings())
    assert airport.counts[:, -1].sum() > 0
    np.testing.assert_array_equal(airport.totals, case.airport.totals)


def test_too_little_history_says_how_much_is_needed(tables):
    with pytest.raises(InputError, match=r"at least 14 days.* on 5"):
        prepare_study(tables[0].head(500), None, None, Settings())


@given(st.integers(0, 1000), st.integers(0, 6), st.floats(10, 300))
def test_edges_equal_equation_22_by_brute_force(seed, k, reach):
    xy = np.random.default_rng(seed).uniform(0, 400, (15, 2))
    distance = np.linalg.norm(xy[:, None] - xy, axis=2)
    near = [set(row.argsort()[1 : k + 1]) for row in distance]
    pairs = [[i, j] for i in range(15) for j in range(i + 1, 15)]
    expected = [[i, j] for i, j in pairs if distance[i, j] <= reach and (j in near[i] or i in near[j])]
    assert graph.stand_edges(xy, k, reach).tolist() == expected


def test_a_shuffled_graph_keeps_its_degrees_and_leaves_the_extra_node_alone(case):
    edges = case.graphs["distance"]
    moved = graph.shuffled(edges, 7)
    assert sorted(np.bincount(moved.ravel(), minlength=6)) == sorted(np.bincount(edges.ravel(), minlength=6))
    assert graph.undirected(*moved.T).tolist() != edges.tolist()


def test_sfo_has_the_documented_graph_and_windows(real_data, run_cells):
    from airside.compendium.study import load_study

    study = load_study("sfo-2023")
    tables = study.load_tables()
    airport, periods = prepare_study(tables["flights"], tables["stands"], tables["weather"], study.capacity)
    described = run_cells("03", "imports", "equations").describe_graph(airport.nodes.xy, 4, 120)
    assert (described["edges"], described["components"], len(periods.issues("test")) * 12) == (260, 6, 35_964)


def test_new_york_departures_keep_their_local_clock():
    from airside.sources import nyc

    flights = nyc.load()["flights"]
    first = flights.iloc[0]
    assert (len(flights), flights["cancelled"].sum(), first["airline"]) == (336_776, 8255, "EWR UA")
    assert first["runway_time"] == pd.Timestamp("2013-01-01 05:17", tz="America/New_York")
