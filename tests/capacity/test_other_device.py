"""The GPU's code paths without a GPU: tensors stay on the CPU, but are marked, and held to CUDA's rules.

This finds a tensor on the wrong device. It says nothing of CUDA's kernels, precision or speed.
"""

import numpy as np
import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map
from torch_geometric.nn import GCNConv

from airside import CapacityModel
from airside.capacity.data.bins import HORIZONS
from airside.capacity.paper.batches import Resident, predict
from airside.capacity.paper.networks import NETWORKS, VARIANTS, PanelShape, layers
from airside.capacity.paper.training import build_network, stepper, train_network
from airside.capacity.settings import FLIGHT_MODEL, RECIPES
from airside.capacity.study.explain import attribute
from airside.core import device, replay
from airside.core.training import weights_of

GPU = torch.device("cuda", 0)
TINY = RECIPES["default"]["quick"].but(epochs=1, steps=2, nodes=3, dropout=0.1, validation_windows=4)
pytestmark = pytest.mark.filterwarnings("ignore:PyTorch was compiled without cuDNN")
MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}
WAITING = {"item", "tolist", "cpu", "__bool__", "__int__", "__float__", "unique", "nonzero", "a mask"}


class WrongDevice(Exception):
    """What CUDA would have refused."""


def storage(tensor):
    """The mark is kept on the memory, which views share."""
    return (tensor._values() if tensor.is_sparse else tensor).untyped_storage()


def on_gpu(tensor):
    return hasattr(storage(tensor), "on_gpu")


def tensors_in(values):
    return [value for value in tree_leaves(values) if isinstance(value, Tensor)]


class PretendGPU(TorchFunctionMode):
    """Marks what is sent to `GPU` and all that is computed from it."""

    def __init__(self):
        super().__init__()
        self.operations = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name in ("device", "_parse_to"):
            return function(*args, **kwargs)
        inputs = tensors_in((args, kwargs))
        marked = any(on_gpu(tensor) for tensor in inputs)
        if marked and name == "__get__" and function.__self__.__name__ in ("device", "is_cuda", "is_cpu"):
            return {"device": GPU, "is_cuda": True, "is_cpu": False}[function.__self__.__name__]
        if marked:
            self.operations.add(name)
            if name == "__getitem__" and any(index.dtype == torch.bool for index in inputs[1:]):
                self.operations.add("a mask")
            self.check(name, args, inputs)
        named = [value for value in tree_leaves((args, kwargs)) if isinstance(value, torch.device)]
        to_gpu = named[0].type == "cuda" if named else marked and name != "cpu"
        args, kwargs = tree_map(lambda x: torch.device("cpu") if isinstance(x, torch.device) else x, (args, kwargs))
        result = function(*args, **kwargs)
        if name in ("to", "cpu", "as_tensor") and to_gpu != marked:
            result = result.clone()
        if to_gpu and name != "copy_":
            for tensor in tensors_in(result):
                storage(tensor).on_gpu = True
        return result

    def check(self, name, args, inputs):
        if name in ("numpy", "__array__"):
            raise WrongDevice("a tensor on the GPU cannot become an array")
        if name in ("__getitem__", "__setitem__") and on_gpu(args[0]):
            inputs = tensors_in(args[2:])  # an index may stay on the CPU
        if name not in MAY_MIX and any(tensor.dim() and not on_gpu(tensor) for tensor in inputs):
            raise WrongDevice(f"{name} was given tensors on two devices")


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(device, "usable_gpus", lambda: [GPU.index])
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda index=None: "a pretend GPU")
    monkeypatch.setattr(torch.backends.cudnn, "is_acceptable", lambda tensor: False)  # a CUDA build would call cuDNN
    monkeypatch.setenv("AIRSIDE_BF16", "0")
    monkeypatch.setattr(replay, "PLAIN_CALLS", np.inf)
    with PretendGPU() as mode:
        yield mode


@pytest.mark.parametrize(
    "fault",
    [
        lambda there: there + torch.ones(3),
        lambda there: torch.cat([there[1:].exp(), torch.zeros(1)]),
        lambda there: torch.ones(3)[there.long()],
        lambda there: torch.nn.Linear(3, 1)(there),
        lambda there: there.sum().numpy(),
        lambda there: np.asarray(there),
    ],
)
def test_the_stand_in_refuses_what_cuda_refuses(gpu, fault):
    fault(torch.ones(3).to(GPU).cpu())
    with pytest.raises(WrongDevice):
        fault(torch.ones(3).to(GPU))


def test_a_planted_fault_in_a_network_is_caught(gpu, case, panel, monkeypatch):
    """The classic one: a tensor kept as a plain attribute, which `to` does not move."""
    monkeypatch.setattr(
        layers.TemporalTransformer, "register_buffer", lambda self, name, value, **_: vars(self).update({name: value})
    )
    with pytest.raises(WrongDevice, match="two devices"):
        train_network("ST-GTNet", panel, case.periods, TINY, 0)


@pytest.mark.parametrize("dense_up_to", [0, 100])
@pytest.mark.parametrize("name", NETWORKS | VARIANTS)
def test_every_network_trains_and_forecasts(gpu, name, dense_up_to, case, panel, monkeypatch):
    monkeypatch.setitem(layers.DENSE_UP_TO, "cuda", dense_up_to)
    weights = train_network(name, panel, case.periods, TINY, 0, bin_weights=np.ones(len(panel.slots))).weights
    network = build_network(name, PanelShape.of(panel), TINY, weights)
    assert np.isfinite(predict(network, Resident(panel, GPU), np.array([100, 101]))).all()
    assert {"backward", "_fused_adamw_", "cpu"} <= gpu.operations


@pytest.mark.parametrize("name", NETWORKS | VARIANTS)
def test_no_step_waits_for_the_gpu_so_each_can_be_replayed(gpu, name, panel):
    network, data = build_network(name, PanelShape.of(panel), TINY), Resident(panel, GPU)
    step = stepper(network, data, torch.ones(len(panel.slots), device=GPU))
    gpu.operations.clear()
    step(np.array([100, 101]))
    assert network.replayable
    assert "backward" in gpu.operations
    assert not gpu.operations & WAITING


@pytest.mark.parametrize("name", NETWORKS | VARIANTS)
def test_the_gpus_forms_of_the_layers_are_the_same_functions(name, panel, request):
    training, issues = TINY.but(loss="mae"), np.array([100, 101])  # a Poisson network starts by ignoring its layers
    network = build_network(name, PanelShape.of(panel), training)
    weights, here = weights_of(network), predict(network, Resident(panel, torch.device("cpu")), issues)
    request.getfixturevalue("gpu")
    there = predict(build_network(name, PanelShape.of(panel), training, weights), Resident(panel, GPU), issues)
    assert here.std() > 0.01
    np.testing.assert_allclose(there, here, atol=1e-4)


def test_a_stock_graph_convolution_does_wait(gpu):
    GCNConv(1, 1).to(GPU)(torch.ones(2, 1, device=GPU), torch.tensor([[0], [1]], device=GPU))
    assert gpu.operations & WAITING


def test_attributions_add_up(gpu, panel):
    network = build_network("ST-GTNet", PanelShape.of(panel), TINY.but(loss="mae"))
    found = attribute([network], panel, 300, np.arange(24, 250))
    assert found[:-1].sum(axis=None) == pytest.approx(found.loc["forecast"].sum())
    assert "where" in gpu.operations


def test_the_default_model_and_its_flight_model_fit_and_forecast(gpu, tables, monkeypatch):
    flights, stands, _ = tables
    monkeypatch.setitem(RECIPES["default"], "quick", TINY)
    monkeypatch.setitem(FLIGHT_MODEL, "quick", FLIGHT_MODEL["quick"].but(epochs=1, steps=5))
    model = CapacityModel(effort="quick").fit(flights, stands=stands)
    issued = flights["runway_time"].max().floor("D")
    assert len(model.predict(flights, start=issued, end=issued)) == HORIZONS
    assert "silu" in gpu.operations  # only the flight model has it
