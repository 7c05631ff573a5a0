"""Remembering what a stage answered, so that repeating it is free."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from google.protobuf.message import DecodeError

from corex.stages import Request, Response
from corex.store import Store, digest
from corex.v1.common_pb2 import Artifact
from corex.watcher import looked_up

Resources = ParamSpec("Resources")
Stage = Callable[Concatenate[Request, Store, Resources], Response]


def remembered(
    response_type: type[Response],
    *,
    version: int,
    keep: Callable[[Response], bool] = lambda response: True,
) -> Callable[[Stage[Request, Resources, Response]], Stage[Request, Resources, Response]]:
    """Key a stage's response by its request. Raise `version` whenever its results change.

    Arguments after the store are resources, such as a device, and must not affect the response.
    """

    def decorate(stage: Stage[Request, Resources, Response]) -> Stage[Request, Resources, Response]:
        @wraps(stage)
        def run(
            request: Request, store: Store, /, *args: Resources.args, **kwargs: Resources.kwargs
        ) -> Response:
            question = request.SerializeToString(deterministic=True)
            key = f"results/{stage.__name__}-{version}-{digest(question)}"
            response = _recall(store, key, response_type)
            looked_up("results", response is not None)
            if response is None:
                response = stage(request, store, *args, **kwargs)
                if keep(response):
                    store.write(key, response.SerializeToString())
            return response

        return run

    return decorate


def _recall(store: Store, key: str, response_type: type[Response]) -> Response | None:
    if not (data := store.read(key)):
        return None
    try:
        response = response_type.FromString(data)
    except DecodeError:
        return None
    fields = (value if field.is_repeated else [value] for field, value in response.ListFields())
    artifacts = (value for values in fields for value in values if isinstance(value, Artifact))
    return response if all(map(store.has, artifacts)) else None
