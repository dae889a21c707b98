from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from airside.core.as_of import known_before
from airside.tables import clean_table
from airside.taxi.data.questions import at_pushback
from airside.taxi.data.surface import build_surface
from airside.taxi.forecast import forecaster, reasons
from airside.taxi.forecast.features import pushback_features
from airside.taxi.forecast.layout import learn_layout
from airside.taxi.forecast.perceptron import fit_perceptron
from airside.taxi.forecast.regressor import matrix, with_level
from airside.taxi.forecast.storage import save_forecaster
from airside.taxi.forecast.training import fit_forecaster

TICK = pd.Timedelta(seconds=1)


def test_queue_features_by_hand(small_surface):
    taxis = [(-200, None), (0, 10), (5, None), (12, 20), (16, 40), (18, 30), (20, 20), (21, 31)]
    surface = small_surface(taxis, runway=["01"] * 5 + ["19", "01", "01"])
    layout = learn_layout(surface.departures.assign(taxi_out=10.0), None)
    seen = pushback_features(surface, layout, np.array([6])).iloc[0]
    # At minute 20 the first flight is stale, the fourth has just left, and the last has not yet moved.
    assert seen[["airport.queue", "runway.queue"]].tolist() == [3, 2]
    assert seen[["opposing.queue", "opposing.since_pushback", "opposing.since_take_off"]].tolist() == [1, 2, 240]
    assert seen[["runway.backlog", "runway.oldest", "runway.last_ready"]].tolist() == [5, 5, -4]
    assert seen[["runway.since_last", "runway.last_excess"]].tolist() == [0, -2]  # its own take-off is not among them


@pytest.mark.parametrize("place", [0, 333, 2050])
def test_blanking_everything_after_off_block_changes_nothing(simulated, model, forecast, place):
    moment, weather = forecast.block_time.iloc[place], simulated["weather"]
    log = known_before(simulated["flights"], moment + TICK).assign(cancelled=False)
    waiting = log.block_time.isna() & log.runway_time.isna()
    log = log.assign(runway=log.runway.mask(waiting), route=log.route.mask(waiting)).sample(frac=1, random_state=0)
    live = clean_table("flights", log, "Asia/Shanghai"), weather[weather.time <= moment]
    assert build_surface(*live).departures.end.iloc[-1:].isna().all()
    expected = forecast[forecast.block_time == moment]
    pd.testing.assert_frame_equal(forecaster.forecast(model, *live, moment), expected, rtol=1e-10)


def test_fit_sees_nothing_from_until_on(simulated, cut):
    flights = simulated["flights"]
    later = {
        name: flights[name] + (flights[name] >= cut).astype(int) * pd.Timedelta(minutes=17)
        for name in ("block_time", "runway_time")
    }
    weather = simulated["weather"]
    foggy = weather.assign(visibility_m=weather.visibility_m.mask(weather.time >= cut, 50))
    one, other = (
        fit_forecaster(log, None, sky, cut, 0.02) for log, sky in ((flights, weather), (flights.assign(**later), foggy))
    )
    assert (one.layout, one.regressor.levels, one.misses) == (other.layout, other.regressor.levels, other.misses)
    assert one.regressor.boosters["taxi_out"].dump_model() == other.regressor.boosters["taxi_out"].dump_model()
    assert one.regressor.network.coding == other.regressor.network.coding
    np.testing.assert_equal(one.regressor.network.weights, other.regressor.network.weights)


@pytest.fixture(scope="module")
def interval_table(run_cells):
    return run_cells("10", "imports", "intervals").interval_table


def test_the_forecast_beats_the_pair_median_and_its_intervals_cover(flown, forecast, cut, interval_table):
    test = flown[flown.block_time >= cut]
    medians = test.groupby(["stand_group", "runway"]).taxi_out.transform("median")
    table = interval_table(test, forecast)
    assert table.MAE["all", "flights"] < 0.75 * (test.taxi_out - medians).abs().mean()
    assert 0.87 < table.coverage["all", "flights"] < 0.93
    assert table.width["delay", "congested hours"] > 1.5 * table.width["delay", "quiet hours"]
    assert ((forecast.low >= 0) & (forecast.low <= forecast.taxi_out) & (forecast.taxi_out <= forecast.high)).all()


def test_intervals_recover_after_a_drift(simulated, model, cut, interval_table):
    flights = simulated["flights"]
    extra = pd.to_timedelta(np.random.default_rng(0).integers(0, 20, len(flights)), unit="min")
    drifted = (flights.direction == "departure") & (flights.block_time >= cut)
    flights = flights.assign(runway_time=flights.runway_time + pd.Series(extra) * drifted.astype(int))
    forecast = forecaster.forecast(model, flights, simulated["weather"], cut + pd.Timedelta(days=4))
    table = interval_table(build_surface(flights).departures.dropna(subset="end"), forecast)
    assert 0.87 < table.coverage["all", "flights"] < 0.93


@pytest.mark.parametrize("value", ["never seen", None])
@pytest.mark.parametrize("columns", [["stand", "stand_group"], ["runway"], ["airline", "flight", "route"]])
def test_unseen_and_blank_names_get_sensible_forecasts(simulated, model, cut, columns, value):
    flights = simulated["flights"].copy()
    flights.loc[flights.index[::7], columns] = value
    surface = build_surface(flights, simulated["weather"])
    forecast = forecaster.forecast(model, flights, simulated["weather"], cut, cut + pd.Timedelta(days=2))
    changed = surface.departures.loc[forecast.index]
    changed = changed[changed[columns[0]].fillna("never seen") == "never seen"]
    assert forecast.iloc[:, 2:].notna().all(axis=None)
    assert (forecast.taxi_out - changed.taxi_out).abs().mean() < 6


def test_reasons_add_up_and_name_the_cause(model, surface, scene, forecast):
    examples = forecast.sort_values("taxi_out").iloc[:: len(forecast) // 200]
    steps = reasons.explain(model, scene, at_pushback(scene.departures.loc[examples.index]), examples.taxi_out)
    np.testing.assert_allclose(steps.sum(axis=1), examples.taxi_out)
    assert steps["usual wait"].std() < 0.2 * examples.taxi_out.std()  # so the remainder hides nothing
    restricted = surface.departures.restricted[examples.index]
    assert steps.route[restricted].mean() > steps.route[~restricted].mean() + 2


def test_shap_values_add_up_to_the_trees_and_to_the_network(model, surface, forecast):
    regressor, network = model.regressor, model.regressor.network
    features = with_level(pushback_features(surface, model.layout, forecast.index[::100].to_numpy()), regressor.levels)
    trees = regressor.boosters["taxi_out"].predict(matrix(features, regressor.columns))
    assert np.ptp(trees - reasons.tree_values(regressor, features).sum(axis=1)) < 1e-9 < np.ptp(trees)
    stage = list(features.filter(regex=r"^(stage|due)\."))
    average = network.outputs(network.first_layer(features, stage))[:, 0]
    explained = reasons.network_values(network, features).sum(axis=1)
    np.testing.assert_allclose(average + explained, network.predict(features).taxi_out, atol=1e-9)


def test_the_network_learns_its_three_quantiles():
    rng = np.random.default_rng(0)
    signal, name = rng.normal(size=4000), rng.integers(2, size=4000)
    features = pd.DataFrame({"own.late": signal, "runway.name": name, "stand_group.name": np.nan, "time.hour": 9.5})
    features["stage.name"] = np.arange(4000) % 2
    truth = 0.3 * signal + 0.4 * name
    predicted = fit_perceptron(features, ["own.late"], truth + rng.normal(0, 0.2, 4000), signal[:, None], 0.4).predict(
        features
    )
    assert (predicted.taxi_out - truth).abs().mean() < 0.05
    assert predicted.sub(truth, axis=0).mean().tolist() == pytest.approx([0, -0.33, 0.33], abs=0.05)


def test_the_explorer_looks_up_any_flight(model, simulated, flown, cut, run_cells, tmp_path):
    save_forecaster(model, tmp_path / "taxi_model")
    tested = flown[flown.block_time >= cut]
    run = SimpleNamespace(load=lambda name: tested, table=simulated.get, path=tmp_path.joinpath)
    controls, image = run_cells("16", "imports", "explorers").pick_a_flight(run).children
    (search, dropdown), first = controls.children, bytes(image.value)
    shortest = tested.loc[tested.taxi_out.idxmin()]  # the list starts with the longest, and does not reach this one
    assert shortest.name not in dict(dropdown.options).values()
    search.value = f"{shortest.block_time:%F} {shortest.flight.lower()} {shortest.block_time:%H:%M}"
    assert dropdown.value == shortest.name
    assert bytes(image.value) != first
    search.value = "(no such flight"
    assert (dropdown.options, image.layout.display) == ((), "none")
