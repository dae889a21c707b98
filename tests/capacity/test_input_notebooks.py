"""The plain forms in notebooks 01 to 03, and that changing a named value changes the result."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from airside.capacity.data.graph import Nodes, stand_edges
from airside.capacity.paper.networks.layers import Adjacency
from airside.capacity.settings import Settings

XY = np.random.default_rng(0).uniform(0, 400, (30, 2))


def test_the_printed_order_turns_a_north_wind_south_and_the_default_does_not(run_cells):
    cells = run_cells("01", "imports", "algorithm")
    assert cells.printed_order["wind_direction_cos"][6] < -2
    assert abs(cells.default["wind_direction_cos"][6]) < 1


def test_the_toy_shapley_values_are_the_hand_worked_ones(run_cells):
    # Fog gets its own 4 below the mean, and each of the two gets half of the 3 that they cost together.
    assert run_cells("02", "imports", "shapley").enumerated.tolist() == pytest.approx([-5.5, -1.5, 0], abs=0.01)


def test_k_sets_how_many_variables_are_kept(run_cells):
    importance = pd.DataFrame({"arrival": [3.0, 2, 1]}, ["wind_speed_kt", "fog", "rain"])
    given = {"run": Mock(), "case": Mock(), "importance": {"published": importance, "default": importance}}
    cells = run_cells("02", "imports", "selection", edits={"K = case.settings.top_features": "K = 2"}, given=given)
    assert [label.get_text() for label in cells.fig.axes[0].get_yticklabels()] == ["rain", "* fog", "* wind speed"]


def test_the_networks_multiply_by_the_plain_equations_22_and_23(run_cells):
    cells = run_cells("03", "imports", "equations")
    matrix = Adjacency(stand_edges(XY, 3, 90), len(XY)).matrix.to_dense().numpy()
    assert matrix == pytest.approx(cells.equation_23(cells.equation_22(XY, 3, 90)), abs=1e-6)


def test_k_and_d_redraw_the_graph(run_cells):
    nodes = Nodes("stand", [*map(str, range(31))], np.vstack([XY, [np.nan, np.nan]]), ["A"] * 31)
    given = {"run": Mock(), "nodes": nodes, "case": SimpleNamespace(settings=Settings())}

    def lines_drawn(edits):
        plan = run_cells("03", "imports", "equations", "graph", edits=edits, given=given).fig.axes[0]
        return len(plan.collections[0].get_segments())

    assert lines_drawn({"K = case.settings.neighbours": "K = 1"}) < lines_drawn({})
    assert lines_drawn({"D = case.settings.max_distance_m": "D = 50"}) < lines_drawn({})
