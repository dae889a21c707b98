"""The GPU checks in one command: `python tests/benchmarks/gpu.py`. It exits with an error if one fails.

It compares CPU and GPU forecasts and gradients, runs the networks' tests on the GPU, times a step against the literal
algorithm, and follows the paper's latency protocol. `--rehearse` walks through the same code without a GPU.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import torch

from airside.capacity.paper.batches import Resident, all_pairs, backpropagate, predict
from airside.capacity.paper.networks import NETWORKS, PanelShape
from airside.capacity.paper.training import build_network
from airside.capacity.settings import TABLE_2
from airside.core.device import describe_device, usable_gpus

HERE, CPU = Path(__file__).parent, torch.device("cpu")
REHEARSAL = "--rehearse" in sys.argv
STEP_SPEED_UP = 10  # over the literal algorithm
LONGEST_FORECAST = 0.49e-3  # seconds: half of the paper's


def largest_gaps(name, panel, device):
    """How far the device's forecasts lie from the CPU's, in float32 and in mixed precision."""
    torch.manual_seed(0)
    network, issues = build_network(name, PanelShape.of(panel), TABLE_2), np.arange(100, 104)
    there = [predict(network, Resident(panel, device), issues, exact) for exact in (True, False)]
    here = predict(network.to(CPU), Resident(panel, CPU), issues, exact=True)
    return [float(np.abs(forecast - here).max()) for forecast in there]


def gradient_gap(name, panel, device):
    """The relative error of the device's gradient, in mixed precision, against the CPU's in float32."""
    torch.manual_seed(0)
    network, gradients = build_network(name, PanelShape.of(panel), TABLE_2.but(dropout=0)), []
    for place, switch in ((device, "1"), (CPU, "0")):
        network.zero_grad()
        network.to(place)
        issues = torch.arange(100, 102 if REHEARSAL else 132, device=place)
        window, node = all_pairs(network, len(issues), place)
        with mock.patch.dict(os.environ, AIRSIDE_BF16=switch):
            backpropagate(network, Resident(panel, place), issues, window, node, torch.ones(len(node), device=place))
        gradients.append(torch.cat([parameter.grad.flatten().cpu() for parameter in network.parameters()]))
    there, here = gradients
    return float((there - here).norm() / here.norm())


def main():
    if not (usable_gpus() or REHEARSAL):
        sys.exit(f"Nothing was checked: training would use {describe_device()}")
    bench, failed = runpy.run_path(str(HERE / "capacity.py")), []
    print("Rehearsal: these figures are not a GPU's" if REHEARSAL else describe_device())
    for name in NETWORKS:
        exact, mixed = largest_gaps(name, bench["paper_shaped"]("demo"), bench["DEVICE"])
        print(f"{name}: differs from the CPU by {exact:.1e} in float32 and {mixed:.1e} in mixed precision")
        gradient = gradient_gap(name, bench["paper_shaped"]("demo"), bench["DEVICE"])
        print(f"{name}: its gradient differs by {gradient:.1%}")
        failed += [name] * (not (exact < 2e-3 and mixed < 5e-2 and gradient < 0.1))
    if not REHEARSAL:
        tests = [sys.executable, "-m", "pytest", "-q", HERE.parent / "capacity" / "test_networks.py"]
        failed += ["tests"] * bool(subprocess.run(tests, env=os.environ | {"AIRSIDE_TEST_GPU": "1"}).returncode)
    step = bench["step"]()[0]
    print(f"A step takes {1000 * step.ours_seconds:.1f} ms; a literal one, {1000 * step.baseline_seconds:.1f} ms")
    failed += ["step"] * (step.baseline_seconds < STEP_SPEED_UP * step.ours_seconds)
    rows = bench["profile"](None, 1, 2) if REHEARSAL else bench["profile"](TABLE_2, warm_ups=50, forwards=1000)
    for row in rows:
        print(f"{row.work} takes {1000 * row.ours_seconds:.2f} ms; {row.note}")
    failed += ["latency"] * (rows[0].ours_seconds > LONGEST_FORECAST)
    print("The paper gives 0.98 ms and 18.7 s for ST-GTNet on an A100. Next: make all STUDY=sfo-2023 EFFORT=paper")
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
