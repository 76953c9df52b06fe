"""Low-rank adapters (Hu et al., 2021) on every linear layer of a causal model."""

import warnings
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors.torch import load_file, save_file

from agora import ProviderError

from .trained import ADAPTER


def attach(model: Any, rank: int, seed: int = 0) -> Any:
    settings = peft.LoraConfig(
        task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear"
    )
    # peft warns of GPT-2's transposed layers, which it then handles.
    with torch.random.fork_rng(), warnings.catch_warnings(action="ignore"):
        torch.manual_seed(seed)
        return peft.get_peft_model(model, settings).eval()


def _weights(adapted: Any) -> dict[str, Any]:
    return dict(peft.get_peft_model_state_dict(adapted, save_embedding_layers=False))


def save(adapted: Any, base: str, folder: Path) -> None:
    """In peft's own format, for other tools, but with the same bytes on every machine."""
    settings = adapted.peft_config["default"]
    settings.base_model_name_or_path = base
    settings.target_modules = sorted(settings.target_modules)
    settings.save_pretrained(folder)
    save_file(_weights(adapted), folder / ADAPTER)


def applied(model: Any, rank: int, folder: Path) -> Any:
    """Not by peft's loader, which takes pickles and imports the modules that a config names."""
    adapted, weights = attach(model, rank), load_file(folder / ADAPTER)
    if weights.keys() != _weights(adapted).keys():
        raise ProviderError(f"{folder / ADAPTER} was trained on another model.")
    peft.set_peft_model_state_dict(adapted, weights)
    # Merged layers are faster, but in 16 bits they would round much of the training away.
    merge = model.dtype == torch.float32
    return adapted.merge_and_unload() if merge else adapted.get_base_model()
