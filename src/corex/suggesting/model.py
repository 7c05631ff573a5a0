"""The image-text model: where it comes from, and how it is loaded."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from PIL import Image

from corex.errors import InputError, summary
from corex.models.cache import plain_torch
from corex.models.hub import bound_timeout
from corex.store import digest

DEFAULT_MODEL = "google/siglip-base-patch16-224"
VARIABLE = "COREX_NAMING_MODEL"
_FILES = ["*.json", "*.model", "*.safetensors", "*.txt"]  # neither code nor pickles
_REMEDY = f"set {VARIABLE} to the hub id or the folder of a SigLIP model in safetensors"
# A tokenizer keeps state during a call, and two threads should not both load the weights.
_lock = threading.Lock()


class ImageTextModel:
    def __init__(self, folder: Path, hub_id: str | None, device: torch.device) -> None:
        from transformers import AutoModel, AutoProcessor

        local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        network, loading = AutoModel.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=torch.float32,
            attn_implementation="sdpa",  # a configuration could name a kernel to download
            output_loading_info=True,
            **local,
        )
        if loading["missing_keys"]:
            raise ValueError(f"it lacks weights, such as {min(loading['missing_keys'])}")
        if not hasattr(network, "logit_scale"):
            raise ValueError(f"a {type(network).__name__} does not compare images with text")
        self._network = network.eval().to(device)
        self._processor = AutoProcessor.from_pretrained(folder, **local)
        self.scale: float = network.logit_scale.exp().item()  # from cosines to logits
        self.identity = _identity(folder)
        self.name = hub_id or f"local {network.config.model_type} {self.identity[:8]}"

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        # SigLIP was trained with full padding, and reads its result from the last token.
        length = self._network.config.text_config.max_position_embeddings
        options = {"padding": "max_length", "max_length": length, "truncation": True}
        return self._embed(self._network.get_text_features, text=list(texts), **options)

    def embed_images(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self._embed(self._network.get_image_features, images=list(images))

    def _embed(self, encoder: Any, **inputs: Any) -> np.ndarray:
        """Rows of length one."""
        with _lock, plain_torch(), torch.no_grad():
            tensors = self._processor(**inputs, return_tensors="pt").to(self._network.device)
            return torch.nn.functional.normalize(encoder(**tensors).pooler_output).cpu().numpy()


def naming_model(device: torch.device) -> ImageTextModel:
    """The one that the environment names. It stays loaded."""
    for package in ("transformers", "sentencepiece"):
        if find_spec(package) is None:
            raise InputError(
                f"Suggesting names needs the package {package}, which is not installed. "
                'In the folder of CoReX, run: pip install ".[names]"'
            )
    with _lock:
        return _load(os.environ.get(VARIABLE) or DEFAULT_MODEL, device)


@lru_cache(1)
def _load(source: str, device: torch.device) -> ImageTextModel:
    folder = Path(source).expanduser()
    hub_id = None if folder.is_dir() else source
    folder = _download(source) if hub_id else folder.resolve()
    try:
        with _quiet(), plain_torch():
            return ImageTextModel(folder, hub_id, device)
    except Exception as error:  # each of the loaders has errors of its own
        # A server's paths are not for its clients.
        cause = " ".join(str(error).replace(str(folder), "its folder").split())[:300]
        raise InputError(
            f"The naming model cannot be loaded ({cause}). Restore its files, or {_REMEDY}."
        ) from error


def _download(hub_id: str) -> Path:
    bound_timeout()
    try:
        with _quiet():
            return Path(snapshot_download(hub_id, allow_patterns=_FILES))
    except HFValidationError as error:
        raise InputError(
            f"{VARIABLE} names neither a folder nor a hub id. Unset it, or {_REMEDY}."
        ) from error
    except Exception as error:  # of the hub, of its HTTP client or of the disk
        cause = getattr(error, "strerror", None) or summary(error)
        raise InputError(
            f"The naming model {hub_id} cannot be downloaded ({cause}). "
            f"Check the connection to Hugging Face, or {_REMEDY}."
        ) from error


def _identity(folder: Path) -> str:
    """By content, so that new weights in the same place get new embeddings."""
    parts = []
    for file in sorted(file for pattern in _FILES for file in folder.glob(pattern)):
        with file.open("rb") as stream:
            parts.append(hashlib.file_digest(stream, "sha256").digest())
    return digest(b"".join(parts))


@contextmanager
def _quiet() -> Iterator[None]:
    """Their bars would break into ours, and SigLIP's own configuration draws warnings."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
