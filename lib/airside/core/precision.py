"""In which precision torch multiplies. Weights stay in float32, and AIRSIDE_BF16=0 keeps everything so."""

import os

import torch

FIRST_WITH_BFLOAT16 = (8, 0)  # the compute capability of the A100


def allows_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16 natively, and the user has not turned that off."""
    if os.environ.get("AIRSIDE_BF16") == "0":
        return False
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= FIRST_WITH_BFLOAT16
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, enabled: bool) -> torch.autocast:
    """Products in bfloat16, for a forward pass."""
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
