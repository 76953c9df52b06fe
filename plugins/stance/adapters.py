"""The folder of a scorer that was trained as adapters. Reading it needs no torch."""

from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError

from agora import ProviderError, Settings

from ..providers import weights
from .recipe import Recipe

ADAPTERS = "adapter_model.safetensors"
#: Written last, so a folder that has it is whole.
ADAPTER_CONFIG = "scorer.json"


class AdapterConfig(Settings):
    """The encoder beneath the adapters, and where they sit in it."""

    encoder: str
    #: The hub's commit, or None for a folder.
    revision: str | None = Field(pattern=r"^\w+$")
    version: str
    rank: int = Field(ge=1, le=1024)
    frozen: float = Field(ge=0, le=1)
    layers: int | None = Field(default=None, ge=1)

    @classmethod
    def of(cls, recipe: Recipe, encoder: weights.Weights) -> Self:
        local = weights.is_folder(recipe.encoder)
        return cls(
            encoder=str(encoder.folder) if local else recipe.encoder,
            revision=None if local else encoder.folder.name,
            version=encoder.version,
            rank=recipe.rank,
            frozen=recipe.frozen,
            layers=recipe.layers,
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / ADAPTER_CONFIG).read_bytes())
        except (OSError, ValidationError):
            raise ProviderError(f"{folder / ADAPTER_CONFIG} cannot be read. Train again.") from None

    def save(self, folder: Path) -> None:
        (folder / ADAPTER_CONFIG).write_text(
            self.model_dump_json(indent=2) + "\n", encoding="utf-8"
        )

    def base(self) -> weights.Weights:
        found = weights.find(self.encoder, self.revision)
        if found.version != self.version:
            raise ProviderError(
                f"{self.encoder} has changed since the scorer was trained on it. Put back its "
                "files, or train again."
            )
        return found
