"""Where a model runs, and in which type."""

from typing import Any

import torch


def device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fast_type() -> Any:
    """bfloat16 where the hardware has it, as it is then about three times faster."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def int8_is_fastest() -> bool:
    """Whether this is an x86 processor without bfloat16."""
    x86 = device().type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return bool(x86 and fast_type() == torch.float32)


def mixed_precision() -> Any:
    return torch.autocast(device().type, torch.bfloat16, fast_type() == torch.bfloat16)
