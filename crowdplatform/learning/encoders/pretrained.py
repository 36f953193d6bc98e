"""Pretrained models, by Hugging Face name or folder. They need the `learn` extra.

Weights are read from safetensors only, and no model's own code is run.
"""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crowdplatform import extras
from crowdplatform.learning.encoders.encoder import (
    Content,
    Encoder,
    EncoderError,
    fair_share,
    unit_rows,
)
from crowdplatform.learning.encoders.likeness import likeness

BATCH = 16
#: No token is longer than this on average, so the rest of a long text need not be tokenised.
_CHARACTERS_A_TOKEN = 20


class Model(Encoder, Protocol):
    #: Its commit on the Hub, or a digest of its folder.
    revision: str


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "sentence_transformers")))


def remedy() -> str:
    return f"On the server, run this and restart the site: {extras.install_command('learn')}"


def check_installed(name: str) -> None:
    if not is_installed():
        raise EncoderError(f"“{name}” is a pretrained model. {remedy()}")


def load(name: str, revision: str | None = None) -> Model:
    """Load from the cache if the model is there, since an unreachable Hub takes minutes to fail."""
    check_installed(name)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with suppress(Exception):
        return _load(name, revision=revision, local_files_only=True)
    try:
        return _load(name, revision=revision, local_files_only=False)
    except Exception as error:  # The libraries raise a dozen unrelated kinds.
        cause = str(error).strip().partition("\n")[0]
        raise EncoderError(
            f"The model “{name}” could not be loaded. Check its name, and that this machine can "
            f"reach Hugging Face or has the model in a folder. The cause: {cause}"
        ) from error


#: The process keeps its last models.
cached = lru_cache(maxsize=2)(load)


def _load(name: str, **source: Any) -> Model:
    """Load a model. Its own configuration says whether it reads pictures or text."""
    from transformers import AutoConfig

    source["trust_remote_code"] = False
    config = AutoConfig.from_pretrained(name, **source)
    reads_pictures = hasattr(config, "num_channels") or hasattr(config, "vision_config")
    return PictureModel(name, source) if reads_pictures else TextModel(name, source)


def _revision(name: str, asked_for: str | None) -> str:
    if not (folder := Path(name)).is_dir():
        from huggingface_hub import try_to_load_from_cache

        # The cache keeps a commit's files in a folder of that name.
        cached = try_to_load_from_cache(name, "config.json", revision=asked_for)
        return Path(str(cached)).parent.name
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".json", ".safetensors"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


class TextModel:
    reads: ClassVar[str] = "text"

    def __init__(self, name: str, source: Mapping[str, Any]) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(name, model_kwargs={"use_safetensors": True}, **source)
        self.revision = _revision(name, source["revision"])

    def _text(self, question: Content) -> str:
        """Return the columns as one text, each cut to its share of the tokens that are read."""
        tokenizer, most = self._model.tokenizer, self._model.max_seq_length
        texts = [text[: most * _CHARACTERS_A_TOKEN] for text in question.texts if text]
        if len(texts) < 2:
            return "".join(texts)
        spans = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True)
        ends = [[end for _, end in offsets] for offsets in spans["offset_mapping"]]
        share = fair_share(list(map(len, ends)), most - tokenizer.num_special_tokens_to_add())
        return "\n".join(
            text[: own[share - 1]] if len(own) > share else text
            for text, own in zip(texts, ends, strict=True)
        )

    def encode(self, questions: Sequence[Content]) -> NDArray[np.float32]:
        texts = list(map(self._text, questions))
        vectors = np.array(self._model.encode(texts, batch_size=BATCH, show_progress_bar=False))
        vectors[[not text for text in texts]] = 0
        return np.hstack([unit_rows(vectors), likeness(questions)])


class PictureModel:
    reads: ClassVar[str] = "pictures"

    def __init__(self, name: str, source: Mapping[str, Any]) -> None:
        import torch
        from transformers import AutoImageProcessor, AutoModel

        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._processor = AutoImageProcessor.from_pretrained(name, **source)
        model = AutoModel.from_pretrained(name, use_safetensors=True, **source)
        # A model of both pictures and text, such as CLIP, has a part for each.
        self._model = getattr(model, "vision_model", model).to(self._device).eval()
        self.revision = _revision(name, source["revision"])
        blank = self._processor([Image.new("RGB", (64, 64))], return_tensors="pt")
        self._size = tuple(blank["pixel_values"].shape[:-3:-1])
        self._has_class_token = any(
            weights.endswith(("cls_token", "class_embedding"))
            for weights, _ in self._model.named_parameters()
        )

    def encode(self, questions: Sequence[Content]) -> NDArray[np.float32]:
        """Return each question's vector. One with several pictures gets their mean."""
        # With no picture at all, a blank one still shows how wide the vectors are.
        pictures = [p for q in questions for p in q.pictures] or [Image.new("RGB", (64, 64))]
        each = np.vstack(
            [self._embed(pictures[i : i + BATCH]) for i in range(0, len(pictures), BATCH)]
        )
        owner = np.arange(len(questions)).repeat([len(q.pictures) for q in questions])
        sums = np.zeros((len(questions), each.shape[1]))
        np.add.at(sums, owner, unit_rows(each)[: len(owner)])
        return unit_rows(sums)

    def _embed(self, pictures: Sequence[Image.Image]) -> NDArray:
        import torch

        # A processor would crop to the middle. What is asked about may be at the edge.
        whole = [p.convert("RGB").resize(self._size, Image.Resampling.BICUBIC) for p in pictures]
        pixels = self._processor(whole, do_resize=False, do_center_crop=False, return_tensors="pt")
        with torch.inference_mode():
            output = self._model(**pixels.to(self._device, self._model.dtype))
        states = output.last_hidden_state
        if self._has_class_token:
            pooled = states[:, 0]
        elif (pooled := getattr(output, "pooler_output", None)) is not None:
            pooled = pooled.flatten(1)
        else:  # (n, patches, d) from a transformer, or (n, d, height, width) from convolutions.
            pooled = states.mean(1 if states.ndim == 3 else (2, 3))
        return pooled.float().cpu().numpy()
