"""Each rule on made-up tables: once where the paper is right about everything, and once where it is wrong."""

import re

import pandas as pd
import pytest

from airside.capacity.paper import quoted
from airside.capacity.study.claims import claims
from airside.core.verdicts import CANNOT_BE_TESTED, DOES_NOT_HOLD, HOLDS, INCONCLUSIVE

NETWORKS = quoted.TABLE_6_MAE.index.drop("ST-GTNet")
ROBUST = "The result is robust to the graph's k and distance"


def paired(gaps):
    gap = pd.Series(gaps.values())
    return pd.DataFrame({"rival": list(gaps), "rival_MAE": 2, "difference": gap, "low": gap - 0.01, "high": gap + 0.01})


def made_up(sign, parameters=302_000, graph_gain=0.2):
    """Tables in which each effect lies on the paper's side (`sign` 1) or on the other (-1)."""
    gap = -0.2 * sign
    ablations = {"no edges": -graph_gain, "shuffled graph": gap}
    ablations["k = 2"] = 0 if sign > 0 else -graph_gain
    months = pd.concat([paired(dict.fromkeys(NETWORKS, gap)).assign(month=month) for month in range(4)])
    rivals = [*NETWORKS, "Transformer before GCN", "all weather, no SHAP"]
    return {
        "01_periods": pd.DataFrame({"period": ["train"], "bins": [10_000]}),
        "02_correlations": pd.DataFrame({"feature": ["wind_speed_kt"], "arrival": 0.5 + 0.45 * sign}),
        "02_selection": pd.DataFrame(
            {"published_shap": 1.0, "paper_keeps": [True] * 6 + [False], "default_keeps": [True] * 6 + [False]}
        ).assign(published_keeps=[sign > 0] + [True] * 6),
        "05_parameters": pd.DataFrame(
            {"model": ["ST-GTNet"], "parameters": parameters, "millions_at_table_2": 0.302 if sign > 0 else 0.4}
        ),
        "05_ablations": paired(ablations),
        "18_paired": paired(dict.fromkeys([*rivals, "persistence", "hour-of-week mean"], gap)),
        "18_months": months.rename(columns={"rival": "model"}).reset_index(drop=True),
        "18_budget": pd.DataFrame({"model": ["ST-GTNet", *rivals]}).assign(
            parameters=5000, seeds=5, stopped_early=True, nodes="piers"
        ),
        "18_cost": pd.DataFrame({"model": ["ST-GTNet"], "change": "Table 2's width", "gain": 0.03}),
    }


def judged(tables):
    return {claim.claim: claim for claim in claims(tables.get)}


@pytest.mark.parametrize(("sign", "verdict"), [(1, HOLDS), (-1, DOES_NOT_HOLD)])
def test_every_rule_can_give_either_verdict(sign, verdict):
    found = judged(made_up(sign))
    assert {name: claim.verdict for name, claim in found.items()} == dict.fromkeys(found, verdict)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_small_network_decides_nothing_about_the_stand_graph(sign):
    small = [claim for claim in claims(made_up(sign, parameters=7020).get) if "7,020-parameter" in claim.ours]
    assert [claim.verdict for claim in small] == [INCONCLUSIVE] * 2


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("column", "value"), [("stopped_early", False), ("seeds", 4)])
def test_a_rival_that_was_not_given_its_full_chance_decides_nothing(sign, column, value):
    tables = made_up(sign)
    tables["18_budget"].loc[tables["18_budget"]["model"] == "GRU", column] = value
    undecided = [name for name, claim in judged(tables).items() if claim.verdict == INCONCLUSIVE]
    assert undecided == ["ST-GTNet beats LSTM, GRU and the Transformer", "ST-GTNet is the best network in every month"]


def test_a_verdict_says_what_was_trained_and_what_that_cost():
    ours = judged(made_up(1))["The GCN and the Transformer both contribute"].ours
    assert "-10.0% (-10.5% to -9.5%) against GCN only" in ours
    assert "5,000 parameters on piers, 5 seeds (Table 2's width moves ST-GTNet's MAE by -0.03)" in ours


@pytest.mark.parametrize(("sign", "verdict"), [(1, HOLDS), (-1, INCONCLUSIVE)])
def test_training_that_was_cut_short_can_win_but_not_lose(sign, verdict):
    tables = made_up(sign)
    tables["18_budget"]["stopped_early"] = False
    assert judged(tables)["ST-GTNet follows the airport's rate"].verdict == verdict


def test_a_graph_that_does_nothing_is_not_called_robust():
    assert judged(made_up(1, graph_gain=0.005))[ROBUST].verdict == INCONCLUSIVE


def test_without_edges_no_claim_about_the_graph_is_tested():
    tables = made_up(-1)
    tables["05_ablations"] = paired({"no weather": 0})
    tables["18_paired"], tables["18_months"] = tables["18_paired"].tail(3), tables["18_months"].head(0)
    found = judged(tables)
    about_the_graph = [claim for name, claim in found.items() if re.search("GCN|graph|beats|month", name)]
    assert [claim.verdict for claim in about_the_graph] == [CANNOT_BE_TESTED] * 7
    assert found["SHAP selection improves the forecast"].verdict == DOES_NOT_HOLD
