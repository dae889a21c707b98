from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from airside.capacity.paper import batches
from airside.capacity.paper.batches import Resident, all_pairs, backpropagate, predict, predictor
from airside.capacity.paper.networks import NETWORKS, VARIANTS, PanelShape, layers
from airside.capacity.paper.training import build_network, draw_batches, draw_pairs, plan_of, stepper, train_network
from airside.capacity.settings import RECIPES, SECTION_3_1, TABLE_2
from airside.capacity.study.experiments import run_baselines
from airside.core import device as devices
from airside.core import replay
from airside.core.device import best_device
from airside.core.training import optimise

TINY = RECIPES["default"]["quick"].but(epochs=1, steps=2, nodes=3, validation_windows=4)
ISSUES = np.array([100, 101, 102, 110, 300])
ROUNDING = 1e-5  # a GPU adds in no fixed order, so two equal runs may differ by this much
WITH_GRAPH = {"ST-GTNet", "GCN only", "GAT-LSTM", "DCRNN", "DMCSTN", "Transformer before GCN"}


def gradient(network, data, issues, pairs=None):
    network.zero_grad()
    window, node = all_pairs(network, len(issues), data.device)
    backpropagate(network, data, issues, *(pairs or (window, node, torch.ones(len(node), device=data.device))))
    return torch.cat([parameter.grad.flatten() for parameter in network.parameters()])


@pytest.mark.parametrize("dense_up_to", [0, 100])
def test_outputs_and_gradients_equal_the_literal_algorithm(panel, literal, monkeypatch, dense_up_to):
    monkeypatch.setitem(layers.DENSE_UP_TO, best_device().type, dense_up_to)
    monkeypatch.setitem(batches.CHUNK, best_device().type, 32 * 8)
    torch.manual_seed(0)
    tuned, data = (
        build_network("ST-GTNet", PanelShape.of(panel), TABLE_2.but(width=32, dropout=0)),
        Resident(panel, best_device()),
    )
    for parameter in tuned.parameters():  # biases start at zero, which would hide a mistake in them
        parameter.data += 0.1 * torch.randn_like(parameter)
    twin, issues = literal.plain_copy(tuned), torch.tensor(ISSUES, device=data.device)
    literal.mae(twin, data, issues).backward()
    theirs = torch.cat([parameter.grad.flatten() for parameter in twin.parameters()])
    assert (gradient(tuned, data, issues) - theirs).norm() < 2e-4 * theirs.norm()  # a ReLU may sit on its kink
    outputs = twin(literal.windows(data, issues)[0]).detach().clamp(min=0).cpu().numpy()
    np.testing.assert_allclose(predict(tuned, data, ISSUES).reshape(outputs.shape), outputs, atol=1e-5)
    assert outputs.any()


def test_the_airports_loss_is_that_of_the_nodes_sum(panel, literal, monkeypatch):
    monkeypatch.setitem(batches.CHUNK, best_device().type, 32 * 8)  # fewer pairs than one window has
    torch.manual_seed(0)
    tuned = build_network("ST-GTNet", PanelShape.of(panel), TABLE_2.but(width=32, dropout=0, target="airport"))
    data = Resident(panel, best_device())
    twin, issues = literal.plain_copy(tuned), torch.tensor(ISSUES, device=data.device)
    inputs, targets = literal.windows(data, issues)
    rate = twin(inputs).sum(dim=1)
    (rate - targets.sum(dim=1)).abs().mean().backward()
    theirs = torch.cat([parameter.grad.flatten() for parameter in twin.parameters()])
    assert (gradient(tuned, data, issues) - theirs).norm() < 2e-4 * theirs.norm()
    expected = rate.detach().clamp(min=0).cpu().numpy()
    np.testing.assert_allclose(predict(tuned, data, ISSUES).reshape(expected.shape), expected, atol=1e-4)


def test_the_notebooks_checks_pass_and_notice_a_changed_equation(run_cells, case, panel):
    def check(**edits):
        given = {"case": case, "panels": {"default": panel}}
        return run_cells("04", "imports", "toys", "plain", "agreement", given=given, **edits)

    assert "[3.   2.45 0.  ]" in check().printed
    for old, new in [("h + self.positions", "h"), ("parameters(), training.learning_rate", "parameters(), 1e-4")]:
        with pytest.raises(AssertionError, match="Not equal to tolerance"):
            check(edits={old: new})


def test_a_network_edited_in_the_notebook_trains_and_is_scored(run_cells, case, panel):
    reports = {}
    given = {
        "case": case,
        "panels": {"default": panel},
        "recipes": {"default": TINY},
        "seeds": [0],
        "outcomes": run_baselines(case, ["expected timetable"]),
        "run": SimpleNamespace(report=lambda table, name, *_, **__: reports.update({name: table})),
    }
    differences, depths = [], []
    for edits in ({}, {"GCN_LAYERS = 1": "GCN_LAYERS = 3"}, {"torch.relu(self.conv": "torch.tanh(self.conv"}):
        (outcome,) = run_cells("04", "imports", "plain", "edited", edits=edits, given=given).edited["edited network"]
        depths.append(sum(name.endswith("convolution.bias") for name in outcome.weights))
        differences.append(reports["edited"].loc["expected timetable", "difference"])
    assert depths == [1, 3, 1]
    assert np.isfinite(differences).all()
    assert len(set(differences)) == 3


def test_mixed_precision_stays_close_and_can_be_switched_off(panel, monkeypatch):
    network, data = build_network("ST-GTNet", PanelShape.of(panel), TABLE_2), Resident(panel, best_device())
    exact = predict(network, data, ISSUES, exact=True)
    np.testing.assert_allclose(predict(network, data, ISSUES), exact, atol=0.03)
    monkeypatch.setenv("AIRSIDE_BF16", "0")
    np.testing.assert_array_equal(predict(network, data, ISSUES), exact)


@pytest.mark.parametrize("name", ["LSTM", "GRU", "GAT-LSTM"])
def test_recurrent_layers_keep_out_of_cudnn_and_leave_it_on_for_others(name, panel):
    network, seen = build_network(name, PanelShape.of(panel), TINY), set()
    network.layers.register_forward_pre_hook(lambda *_: seen.add(torch.backends.cudnn.enabled))
    predict(network, Resident(panel, best_device()), ISSUES)
    assert seen == {False}
    assert torch.backends.cudnn.enabled


def test_table_2_gives_the_papers_parameter_count(panel):
    layout = replace(PanelShape.of(panel), own_groups=(), shared_groups=("weather",) * 6)
    assert round(sum(p.numel() for p in build_network("ST-GTNet", layout, TABLE_2).parameters()) / 1e6, 3) == 0.302


def test_dropout_drops_its_share_and_draws_a_new_mask_each_time():
    one, other = (layers.dropout(torch.ones(100_000), 0.1, True) for _ in range(2))
    assert float((one == 0).float().mean()) == pytest.approx(0.1, abs=0.005)
    assert float(one.mean()) == pytest.approx(1, abs=0.01)
    assert float(((one == 0) & (other == 0)).float().mean()) == pytest.approx(0.01, abs=0.003)


def test_sampled_pairs_give_an_unbiased_loss(panel):
    torch.manual_seed(0)
    network, data = build_network("ST-GTNet", PanelShape.of(panel), TINY), Resident(panel, best_device())
    issues = torch.tensor(ISSUES, device=data.device)

    def loss(window, node):
        return batches.pair_losses(data.expected(issues[window], node), data.targets(issues[window], node), "poisson")

    draws = [draw_pairs(network, data, issues) for _ in range(600)]
    sampled = torch.stack([(loss(window, node) * weight).mean() for window, node, weight in draws]).mean()
    assert float(sampled) == pytest.approx(float(loss(*all_pairs(network, 5, data.device)).mean()), rel=0.03)


def test_one_pass_of_batches_holds_each_window_once():
    stream = draw_batches(np.arange(50), 8, 4, np.random.default_rng(0))
    assert sorted(np.concatenate([next(stream) for _ in range(7)])) == list(range(50))


@pytest.mark.parametrize("name", NETWORKS | VARIANTS)
def test_every_network_reads_exactly_its_window_and_uses_all_its_weights(name, case, panel):
    torch.manual_seed(0)
    network, device = build_network(name, PanelShape.of(panel), TINY.but(loss="mae")), best_device()
    network.decoder[-1].bias.data += 5  # keep clear of the floor at zero

    def reaches(moment, node=slice(None)):
        own = panel.own.copy()
        own[moment, node] += 1000
        before, after = (
            predict(network, Resident(p, device), np.array([100])) for p in (panel, replace(panel, own=own))
        )
        return (np.abs(before - after) > ROUNDING)[0].any(axis=(1, 2))

    assert [reaches(moment).any() for moment in (76, 97, 100, 101)] == [False, True, True, False]
    assert reaches(100, 0)[2] == (name in WITH_GRAPH)
    gradient(network.train(), Resident(panel, device), torch.tensor(ISSUES, device=device))
    assert all(parameter.grad.any() for parameter in network.parameters())
    for inputs, loss in ((panel, "poisson"), (case.panel("published", ["visibility_m"]), "mae")):
        assert np.isfinite(train_network(name, inputs, case.periods, TINY.but(loss=loss), 0).curve["validation"]).all()


@pytest.mark.parametrize("name", NETWORKS | VARIANTS)
def test_repeated_steps_and_forecasts_equal_single_ones(name, panel, monkeypatch):
    """On a GPU the later calls are replays, which must follow the batch, its size and the weights."""
    monkeypatch.setenv("AIRSIDE_BF16", "0")
    torch.manual_seed(0)
    network = build_network(name, PanelShape.of(panel), TABLE_2.but(width=16, dropout=0))
    data = Resident(panel, best_device())
    step, forecasts = stepper(network, data, torch.ones(len(panel.slots), device=data.device)), predictor(network, data)
    for call in range(2 * (replay.PLAIN_CALLS + 2)):
        issues = ISSUES[call % 2 :] + 7 * call
        expected = gradient(network.train(), data, torch.tensor(issues, device=data.device))
        step(issues)
        assert (torch.cat([p.grad.flatten() for p in network.parameters()]) - expected).norm() < 1e-3 * expected.norm()
        torch.optim.SGD(network.parameters(), 0.1).step()
        np.testing.assert_allclose(forecasts(issues), predict(network, data, issues), atol=1e-4)


def test_training_is_seeded_and_frozen_weights_stay(case, panel, monkeypatch):
    monkeypatch.setattr(devices, "usable_gpus", list)  # only the CPU repeats a training bit for bit
    training = SECTION_3_1.but(width=16, gcn_width=8, epochs=1, steps=5, batch=4, validation_windows=4)
    first, again = (train_network("ST-GTNet", panel, case.periods, training, 1).weights for _ in range(2))
    np.testing.assert_equal(first, again)
    tuned = train_network("ST-GTNet", panel, case.periods, training, 2, start=first, frozen=("gcn",)).weights
    assert {name for name in first if np.array_equal(first[name], tuned[name])} == {
        n for n in first if n.startswith("gcn")
    }


def test_early_stopping_restores_the_best_epoch():
    module, scores, seen = torch.nn.Linear(1, 1), iter([5, 3, 1, 2, 2, 0]), []

    def step():
        module.bias.sum().backward()
        return torch.zeros(())

    def validate():
        seen.append(module.bias.item())
        return next(scores)

    curve = optimise(module, step, validate, plan_of(TABLE_2.but(patience=2)), 1, "test")
    assert curve["validation"].tolist() == [5, 3, 1, 2, 2]
    assert module.bias.item() == seen[2] != seen[4]
