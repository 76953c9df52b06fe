"""The provider `de-rephraser`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, ValidationError, ValidationInfo, field_validator

from agora import Batcher, Caveat, Price, ProviderError, Reply, Request

from ...providers import weights
from ...providers.generic import LiteLLM
from ...providers.in_process import HuggingFace
from ...training import shipped
from ...training.extras import require
from .asking import INSTRUCTION, chat, text_in
from .trained import CERTAINTY, EDITOR, Card

if TYPE_CHECKING:
    from .restorer import Restorer

_EDITED_AT_ONCE = 256
# Plugins keep no state, so the models of the study under way are kept here.
_loaded: dict["DeRephraser", "Batcher[str, str] | Restorer"] = {}


def _replaying(info: ValidationInfo) -> bool:
    return bool(getattr(info.context, "replaying", False))


class DeRephraser(HuggingFace):
    """Turns a rephrased text back into its author's words, and leaves a person's text alone."""

    option: ClassVar[str] = "de-rephraser:"

    model: str = Field(
        default="",
        description="What `agora rephrase train` wrote, as ./FOLDER, or a tuned hosted model's id. "
        "Unless set, the one that comes with Agora.",
    )
    revision: str | None = Field(
        default=None, pattern=r"^\w+$", description="A digest of the folder. Agora fills it in."
    )
    certainty: float = Field(
        default=CERTAINTY,
        gt=0,
        lt=1,
        description="How sure a local model must be that a text was rephrased, to change it.",
    )
    cost: Price | None = Field(default=None, description="A hosted model's price, if unlisted.")

    @field_validator("model")
    @classmethod
    def check_model_name(cls, model: str, info: ValidationInfo) -> str:
        if weights.is_folder(model):
            return super().check_model_name(model, info)
        if model:
            try:
                LiteLLM(model=model)
            except ValidationError:
                raise ValueError(
                    f"'{model}' is neither a hosted model's id nor a folder that starts with ./"
                ) from None
        return model

    @field_validator("revision")
    @classmethod
    def _is_the_folders(cls, revision: str | None, info: ValidationInfo) -> str | None:
        """As a setting, the digest is stored with a run. So other weights make another study,
        and a replay needs none.
        """
        model = info.data.get("model") or str(shipped.DE_REPHRASER)
        if revision is None and weights.is_folder(model) and not _replaying(info):
            return weights.digest(model)
        return revision

    @property
    def languages(self) -> tuple[str, ...] | None:  # type: ignore[override]
        return None if self.model else ("en",)

    @property
    def _hosted(self) -> LiteLLM | None:
        if not self.model or weights.is_folder(self.model):
            return None
        return LiteLLM(model=self.model, cost=self.cost)

    @property
    def _folder(self) -> Path:
        return Path(self.model or shipped.DE_REPHRASER).expanduser().resolve()

    @property
    def local(self) -> bool:  # type: ignore[override]
        return self._hosted is None or self._hosted.local

    @property
    def in_process(self) -> bool:  # type: ignore[override]
        return self._hosted is None

    def identity(self) -> dict[str, Any]:
        if self._hosted:
            shape = self._hosted.identity() | {"instruction": INSTRUCTION}
        else:
            shape = super().identity() | {"certainty": self.certainty}
        return shape | {"model": f"de-rephraser:{self.model}".rstrip(":")}

    def endpoint(self) -> str:
        return self._hosted.endpoint() if self._hosted else "in process"

    def price(self) -> Price | None:  # type: ignore[override]
        return self._hosted.price() if self._hosted else super().price()

    def ready(self) -> None:
        if self._hosted:
            self._refuse("hosted", "certainty", "precision", "batch_size")
            self._hosted.ready()
        elif self._is_editor:
            self._refuse("an editor", "precision", "batch_size", "cost")
            self._check_revision()
        else:
            self._refuse("a local model", "cost")
            self._card().base()

    def _refuse(self, kind: str, *unused: str) -> None:
        for name in unused:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ProviderError(
                    f"This de-rephraser is {kind}, and has no {name}. Leave it out."
                )

    @property
    def _is_editor(self) -> bool:
        return (self._folder / EDITOR).is_file()

    def _check_revision(self) -> None:
        if weights.digest(str(self._folder)) != self.revision:
            raise ProviderError(
                f"{self.model or 'Agora'} no longer holds the de-rephraser {self.revision} that "
                "this study names. Put that one back, or start a new study with this one."
            )

    def _card(self) -> Card:
        card = Card.read(self._folder)
        self._check_revision()
        require("lora")
        return card

    def thinking_tokens(self) -> int:
        return self._hosted.thinking_tokens() if self._hosted else 0

    def caveat(self) -> Caveat | None:
        return self._hosted.caveat() if self._hosted else None

    async def complete(self, request: Request) -> Reply:
        text = text_in(request.messages[-1]["content"])
        if self._hosted:
            return await self._hosted.complete(request.replace(messages=chat(text)))
        if self not in _loaded:
            _loaded[self] = self._load()
        if isinstance(model := _loaded[self], Batcher):
            name = f"{self._folder.name}@{self.revision}"
            return Reply(text=await model(text), model=name, fingerprint=self.revision)
        return await model.reply(request.replace(messages=({"role": "user", "content": text},)))

    def _load(self) -> "Batcher[str, str] | Restorer":
        if self._is_editor:
            from .editor import Editor

            self._check_revision()
            restore = partial(Editor.read(self._folder).restore, certainty=self.certainty)
            return Batcher(restore, _EDITED_AT_ONCE)
        from .restorer import Restorer

        card = self._card()
        decoding = card.decoding(self.certainty)
        return Restorer(self._folder, card, decoding, self.precision, self.batch_size)

    async def close(self) -> None:
        if self._hosted:
            await self._hosted.close()
        elif (model := _loaded.pop(self, None)) and not isinstance(model, Batcher):
            model.stop()
