"""Making a network of uploaded weights. No request makes this fetch, unpickle or run its code."""

from importlib.metadata import entry_points

import safetensors.torch
from torch import nn

from corex.errors import InputError, summary
from corex.models.cache import plain_torch
from corex.models.checkpoints import Checkpoint, load_weights
from corex.models.given import LIBRARIES, ModelOptions
from corex.models.graph import HEADER, Network
from corex.models.loading import load_network
from corex.models.remembering import described
from corex.models.vetting import check_size, read_network
from corex.store import Store
from corex.v1.common_pb2 import ModelSpec
from corex.v1.inference_pb2 import ImportModelRequest, ImportModelResponse
lazy from corex.models import zoo

ENTRY_POINTS = "corex.architectures"


@plain_torch()
def import_model(request: ImportModelRequest, store: Store) -> ImportModelResponse:
    if request.spec.architecture:
        network = _traced(request.spec, store.get(request.weights))
        check_size(network)
        return described(network, store.put(network.to_bytes()))
    if request.spec.ListFields():
        raise InputError(
            "A network.safetensors has its own preprocessing. Leave out size, resize, mean and "
            "std, or name the architecture that these weights are for."
        )
    return described(read_network(store.get(request.weights), cautious=True), request.weights)


def _traced(spec: ModelSpec, data: bytes) -> Network:
    try:
        checkpoint = Checkpoint(safetensors.torch.load(data), "the upload")
    except Exception as error:
        raise InputError(
            f"The upload is no complete file of safetensors ({summary(error)}). Send it again."
        ) from error
    if HEADER in checkpoint.state:
        raise InputError("The upload is a whole network already. Leave the architecture out.")
    module = _module(spec.architecture, checkpoint)
    options = ModelOptions(
        size=list(spec.size) or None,
        mean=list(spec.mean) or None,
        std=list(spec.std) or None,
        resize=spec.resize or None,
    )
    return load_network(module, options)


def _module(architecture: str, checkpoint: Checkpoint) -> nn.Module:
    registered = entry_points(group=ENTRY_POINTS)
    if architecture in registered.names:
        module = registered[architecture].load()()
        load_weights(module, checkpoint)
        return module
    library, _, name = architecture.partition(":")
    if library not in LIBRARIES:
        own = "".join(f"{name}, " for name in sorted(registered.names))
        raise InputError(
            f"This server has no architecture {architecture!r}. Give {own}timm:NAME or "
            "torchvision:NAME. For a model of your own code, use `corex explain --server`."
        )
    return zoo.LOADERS[library](name, checkpoint)
