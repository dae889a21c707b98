"""The ST-GTNet paper's claims, each judged by a stated rule on the tables that the capacity notebooks reported.

What its Discussion leaves to future work is tried in notebook 07. That is no claim, so it gets no verdict.
"""

from dataclasses import dataclass

import pandas as pd

from airside.capacity.data.bins import BINS_PER_DAY
from airside.capacity.paper import quoted
from airside.core.intervals import interval_text
from airside.core.verdicts import (
    HOLDS,
    UNTESTED,
    Claim,
    Headline,
    Interval,
    Judgement,
    Reported,
    above,
    all_of,
    at_least,
    below,
    correlation_interval,
    on_a_stand_in,
)

CLASSICAL = ["LSTM", "GRU", "Transformer only"]
RECENT = ["MF-Transformer", "GAT-LSTM", "DMCSTN"]
FEWEST_SEEDS = 5
PAPER_PARAMETERS = 1e6 * quoted.TABLE_5["paper_millions_quoted"]["ST-GTNet"]
FULL_SIZE = 0.9 * PAPER_PARAMETERS  # a network with fewer parameters only stands in for the paper's
STRONG_CORRELATION = 0.7
UNREPORTED = "stated; no figure is given"
BEATS = "each difference in MAE is below 0"
NO_GRAPH = "the study has no stand coordinates, so its graph has no edges"


def headline(reported: Reported) -> Headline:
    """What `airside capacity fit` trains, against the rival of lowest MAE."""
    row = reported("05_default_paired").set_index("rival").nsmallest(1, "rival_MAE").iloc[0]
    measure = "MAE, movements per half hour, up to 3 hours ahead"
    interval = interval_text(*_difference(row))
    return Headline(measure, row["rival_MAE"] + row["difference"], str(row.name), row["rival_MAE"], interval)


def claims(reported: Reported) -> list[Claim]:
    """One claim a row: the inputs, the networks under the paper's protocol, and then the stand graph."""
    return [
        _wind(reported),
        _six_variables(reported),
        _size(reported),
        *_under_the_protocol(reported),
        *_stand_graph(reported),
    ]


def _difference(row: pd.Series) -> Interval:
    return row["difference"], row["low"], row["high"]


def _wind(reported: Reported) -> Claim:
    claim, paper = "Wind speed correlates very strongly with movements", "r = 0.97 and 0.92"
    rule = f"r is above {STRONG_CORRELATION} in each direction, counting a day as one observation"
    table = reported("02_correlations").set_index("feature").filter(["arrival", "departure"])
    if "wind_speed_kt" not in table.index:
        return Claim(claim, paper, "the study has no wind speed", rule, UNTESTED)
    days = reported("01_periods").set_index("period")["bins"]["train"] / BINS_PER_DAY
    intervals = [correlation_interval(r, days) for r in table.loc["wind_speed_kt"]]
    ours = "r = " + " and ".join(interval_text(*interval, ".2f") for interval in intervals)
    return Claim(claim, paper, ours, rule, all_of(above(*interval, STRONG_CORRELATION) for interval in intervals))


def _six_variables(reported: Reported) -> Claim:
    claim = "SHAP selects wind speed and direction, visibility, temperature, dew point and pressure"
    rule = "the published recipe keeps all six, and has more than six to choose from"
    table = reported("02_selection").dropna(subset="published_shap")
    six, theirs = len(quoted.SELECTED), table[table["paper_keeps"].astype(bool)]
    if len(theirs) < six or len(table) == six:
        ours = "the study lacks some of the six" if len(theirs) < six else "the study has only these six to choose from"
        return Claim(claim, "these six of 19", ours, rule, UNTESTED)
    kept = int(theirs["published_keeps"].sum())
    ours = f"{kept} of the six kept, of {len(table)} candidates; published recipe"
    return Claim(claim, "these six of 19", ours, rule, at_least(kept, six))


def _size(reported: Reported) -> Claim:
    millions = reported("05_parameters").set_index("model")["millions_at_table_2"]["ST-GTNet"]
    agreement = 100 - 100 * abs(1e6 * millions / PAPER_PARAMETERS - 1)
    ours = f"{millions:.3f} M with Table 2's settings"
    rule = "the two counts agree to 99%"
    return Claim("ST-GTNet has 0.302 M parameters", "0.302 M", ours, rule, at_least(agreement, 99))


@dataclass(frozen=True)
class _Protocol:
    """Notebook 18's networks: the paired differences, and how far each was trained."""

    paired: pd.DataFrame
    budget: pd.DataFrame
    cost: pd.DataFrame

    def finished(self, rivals: list[str]) -> bool:
        """Whether ST-GTNet and these rivals all trained until validation stopped improving, with enough seeds."""
        rows = self.budget[self.budget.index.isin(["ST-GTNet", *rivals])]
        return bool(rows["stopped_early"].all() and rows["seeds"].min() >= FEWEST_SEEDS)

    def tested(self, rivals: list[str]) -> str:
        """What was trained, and what its savings on the paper's size cost."""
        own = self.budget.loc["ST-GTNet"]
        text = f"published recipe, {own['parameters']:,} parameters on {own['nodes']}"
        if not self.finished(rivals):
            return f"{text}, with a short training or few seeds"
        costs = [f"{row.change} moves {row.model}'s MAE by {-row.gain:+.2f}" for _, row in self.cost.iterrows()]
        return f"{text}, {own['seeds']} seeds" + (f" ({'; '.join(costs)})" if costs else "")

    def beats(self, rivals: list[str], claim: str, paper: str, obstacle: str = NO_GRAPH) -> Claim:
        """The claim that ST-GTNet has a lower MAE than each of `rivals`. `obstacle` says why one may be absent."""
        if not set(rivals) <= set(self.paired.index):
            return Claim(claim, paper, obstacle, BEATS, UNTESTED)
        rows = self.paired.loc[rivals]
        judgement = all_of(below(*_difference(row)) for _, row in rows.iterrows())
        # A forecast without training was given its full chance, so a win over it stands however short ours was.
        won_outright = judgement.verdict == HOLDS and not self.budget.index.isin(rivals).any()
        if not (self.finished(rivals) or won_outright):
            judgement = on_a_stand_in(judgement)
        shares = rows[["difference", "low", "high"]].div(rows["rival_MAE"], axis=0)
        gaps = ", ".join(
            f"{interval_text(*_difference(row), '+.1%')} against {name}" for name, row in shares.iterrows()
        )
        mae = (rows["rival_MAE"] + rows["difference"]).iloc[0]
        ours = f"MAE {mae:.2f}, which is {gaps}; {self.tested(rivals)}"
        return Claim(claim, paper, ours, BEATS, judgement)


def _under_the_protocol(reported: Reported) -> list[Claim]:
    tests = _Protocol(
        reported("18_paired").set_index("rival"), reported("18_budget").set_index("model"), reported("18_cost")
    )
    halves = ["Transformer only", "GCN only"]
    return [
        tests.beats(["persistence"], "ST-GTNet follows the airport's rate", "MAE 0.54 to 1.41, on filtered rates"),
        tests.beats(["hour-of-week mean"], "It captures sudden changes as well as the daily pattern", "Figure 5"),
        tests.beats(CLASSICAL, "ST-GTNet beats LSTM, GRU and the Transformer", "RMSE 21% to 35% lower"),
        tests.beats(RECENT, "ST-GTNet beats the recent spatio-temporal networks", "RMSE 11% to 20% lower"),
        _every_month(reported("18_months"), tests),
        tests.beats(halves, "The GCN and the Transformer both contribute", "0.43 and 0.57"),
        tests.beats(["Transformer before GCN"], "The GCN is better placed before the Transformer", UNREPORTED),
        tests.beats(
            ["all weather, no SHAP"], "SHAP selection improves the forecast", UNREPORTED, "SHAP left no variable out"
        ),
    ]


def _every_month(months: pd.DataFrame, tests: _Protocol) -> Claim:
    claim, paper = "ST-GTNet is the best network in every month", "4 of 4"
    rule = "its MAE less each other network's is below 0 in each of four months"
    others = months[months["model"] != "ST-GTNet"]
    if others["month"].nunique() < 4:
        return Claim(claim, paper, "the study lacks four months" if len(others) else NO_GRAPH, rule, UNTESTED)
    rivals = list(others["model"].unique())
    judgement = all_of(below(*_difference(row)) for _, row in others.iterrows())
    wins = (others["difference"] < 0).groupby(others["month"]).all()
    worst = others.nlargest(1, "low").iloc[0]
    ours = f"lowest MAE in {wins.sum()} of {len(wins)} months; less that of {worst['model']} in {worst['month']}, "
    ours += f"{interval_text(*_difference(worst))}; {tests.tested(rivals)}"
    return Claim(claim, paper, ours, rule, judgement if tests.finished(rivals) else on_a_stand_in(judgement))


def _stand_graph(reported: Reported) -> list[Claim]:
    """Only notebook 05 varies the graph of single stands. A network smaller than the paper's decides nothing there.

    Robustness to k and d means something only beside what the graph is worth, so that is its yardstick.
    """
    helps = "The physical stand graph helps", UNREPORTED
    robust = "The result is robust to the graph's k and distance", "a report is promised; none is given"
    robust_rule = "the graph lowers the MAE, and no other k or d loses as much as half of that gain"
    paired = reported("05_ablations").set_index("rival")
    if "no edges" not in paired.index:
        return [Claim(*helps, NO_GRAPH, BEATS, UNTESTED), Claim(*robust, NO_GRAPH, robust_rule, UNTESTED)]

    without = {name: _difference(paired.loc[name]) for name in ("no edges", "shuffled graph")}
    gaps = "MAE less that of " + "; ".join(f"{name} {interval_text(*gap)}" for name, gap in without.items())
    worth, _, least_worth = without["no edges"]
    variants = paired[paired.index.str.match("[kd] = ")]
    steady = all_of(above(*_difference(row), worth / 2) for _, row in variants.iterrows())
    if least_worth >= 0:  # a graph that does nothing is trivially robust
        steady = on_a_stand_in(steady)
    worst = max(-variants["difference"].min(), 0)
    losses = f"another k or d adds at most {worst:.3f} to the MAE, and no graph adds {-worth:.3f}"

    parameters = reported("05_parameters").set_index("model")["parameters"]["ST-GTNet"]
    tested = f"a {parameters:,}-parameter network that corrects the timetable"

    def claim(about: tuple[str, str], ours: str, rule: str, judgement: Judgement) -> Claim:
        if parameters < FULL_SIZE:
            return Claim(*about, f"{ours}; only a stand-in was tested, {tested}", rule, on_a_stand_in(judgement))
        return Claim(*about, f"{ours}; {tested}", rule, judgement)

    return [
        claim(helps, gaps, BEATS, all_of(below(*gap) for gap in without.values())),
        claim(robust, losses, robust_rule, steady),
    ]
