"""A model as a network in the store. It is traced again unless all that decides it is unchanged."""

import hashlib
import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
lazy from huggingface_hub import try_to_load_from_cache

from corex.memory import recall, remember, result_key
from corex.models.given import LIBRARIES, Model, ModelOptions, is_folder, source_and_name
from corex.store import NETWORK_FILE, Store, digest
from corex.v1.common_pb2 import Artifact, ClassNames
from corex.v1.inference_pb2 import ImportModelResponse
lazy from corex.models import zoo
lazy from corex.models.cache import plain_torch
lazy from corex.models.graph import Network
lazy from corex.models.loading import load_network

Sizes = Collection[tuple[int, int]]


def traced(
    model: Model, options: ModelOptions, sizes: Sizes, take: Callable[[bytes], Artifact]
) -> ImportModelResponse:
    with plain_torch():
        network = load_network(model, options, sizes)
        return described(network, take(network.to_bytes()))


def described(network: Network, artifact: Artifact) -> ImportModelResponse:
    return ImportModelResponse(
        network=artifact,
        preprocessing=network.preprocessing,
        logit_count=network.logit_count,
        labels=[ClassNames(names=names) for names in network.labels],
    )


def remembered(
    model: Model, options: ModelOptions, sizes: Sizes, store: Store
) -> ImportModelResponse:
    if not _is_fixed(model):
        return traced(model, options, sizes, store.put)
    before = _key(model, options, sizes, store)
    if before and (known := recall(store, before, ImportModelResponse)):
        return known
    network = traced(model, options, sizes, store.put)
    # The weights may have been downloaded meanwhile, or overwritten by a training run.
    after = _key(model, options, sizes, store)
    if after and before in (None, after):
        remember(store, after, network)
    return network


def _is_fixed(model: Model) -> bool:
    """No code of the user's has a say in it."""
    named = isinstance(model, str) and source_and_name(model)[0] in LIBRARIES
    return is_folder(model) or (named and _libraries_are_untouched())


def _libraries_are_untouched() -> bool:
    """Whoever has imported one may have registered models in it, and timm reads variables."""
    variables = [name for name in os.environ if name.startswith("TIMM_")]
    return sys.modules.keys().isdisjoint(LIBRARIES) and not variables


def _key(model: Model, options: ModelOptions, sizes: Sizes, store: Store) -> str | None:
    """None if the weights are not at hand."""
    if is_folder(model):
        source, file = _code("corex"), Path(model, NETWORK_FILE)
    else:
        source = f"{model!r} {_code('corex', *LIBRARIES)}"
        file = Path(options.weights or _published(str(model), source, store) or "")
    if not (weights := _content(file)):
        return None
    # As lists, since the text of an array or a tensor is rounded.
    stated = [np.asarray(own).tolist() for own in vars(replace(options, weights=None)).values()]
    only_size = list(sizes) if len(sizes) == 1 else None
    question = source, weights, options.weights and file.suffix, stated, only_size
    return result_key("trace", 1, repr(question).encode())


def _content(file: Path) -> str | None:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def _code(*packages: str) -> str:
    """By their text, since a version stays the same while someone edits a checkout."""
    specs = filter(None, map(find_spec, packages))
    roots = [Path(root) for spec in specs for root in spec.submodule_search_locations or ()]
    texts = (file.read_bytes() for root in roots for file in sorted(root.rglob("*.py")))
    return f"{version('torch')} {digest(b''.join(texts))}"


def _published(model: str, source: str, store: Store) -> str | None:
    """The file in the hub's cache that the model would be loaded from."""
    key = result_key("repository", 1, source.encode())
    if (repository := store.recall(key)) is None:
        repository = zoo.repository(*source_and_name(model)).encode()
        store.write_sealed(key, repository)
    file = repository and try_to_load_from_cache(repository.decode(), "model.safetensors")
    return file if isinstance(file, str) else None
