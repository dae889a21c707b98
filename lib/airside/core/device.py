"""Which device torch trains on, and why. torch is imported only when one of these functions is called."""

import os
import re
import shutil
import subprocess
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def best_device() -> torch.device:
    """The first usable GPU, or else the CPU. An empty CUDA_VISIBLE_DEVICES keeps a run on the CPU."""
    import torch

    gpus = usable_gpus()
    return torch.device("cuda", gpus[0]) if gpus else torch.device("cpu")


def usable_gpus() -> list[int]:
    """torch's numbers for the GPUs that it has kernels for. It calls a card available even when it has none."""
    import torch

    if not torch.cuda.is_available():
        return []
    gpus = list(range(torch.cuda.device_count()))
    if torch.version.hip:  # AMD's cards have no compute capability
        return gpus
    return [gpu for gpu in gpus if has_kernels(torch.cuda.get_arch_list(), torch.cuda.get_device_capability(gpu))]


def has_kernels(architectures: list[str], capability: tuple[int, int]) -> bool:
    """Whether a build for these architectures, named like `sm_75` or `compute_90`, runs on a card.

    Machine code (`sm`) runs on later cards of the same major version. PTX (`compute`) runs on any later card.
    """
    for kind, major, minor in re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(architectures)):
        if (int(major), int(minor)) <= capability and (kind == "compute" or int(major) == capability[0]):
            return True
    return False


def describe_device() -> str:
    """The end of the sentence "Training on ...": the GPUs by name, or the CPU and why any GPU is left unused."""
    import torch

    if gpus := usable_gpus():
        return ", ".join(torch.cuda.get_device_name(gpu) for gpu in gpus)
    reason = why_no_gpu()
    return f"the CPU, since {reason}" if reason else "the CPU"


def why_no_gpu() -> str | None:
    """Why this machine's GPU is left unused. None if it has none, or if one is in use."""
    import torch

    if usable_gpus():
        return None
    if torch.cuda.is_available():
        major, minor = torch.cuda.get_device_capability(0)
        return (
            f"this build of torch has no kernels for the {torch.cuda.get_device_name(0)} (compute capability "
            f"{major}.{minor}), only for {', '.join(torch.cuda.get_arch_list())}"
        )
    if not _driver_lists_a_gpu():
        return None
    if gpus_hidden():
        return "CUDA_VISIBLE_DEVICES hides the GPU"
    if torch.version.cuda is None:
        return "this is torch's CPU build; to use the GPU, install a CUDA build as docs/performance.md describes"
    return f"torch cannot start CUDA {torch.version.cuda}; the NVIDIA driver may be too old for it"


def gpus_hidden() -> bool:
    """Whether the user has asked for the CPU."""
    return os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")


def _driver_lists_a_gpu() -> bool:
    program = shutil.which("nvidia-smi")
    return program is not None and subprocess.run([program, "-L"], capture_output=True).stdout.startswith(b"GPU")
