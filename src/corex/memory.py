"""Remembering what a stage answered, so that repeating it is free."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from corex.stages import Request, Response
from corex.store import RESULTS, Store, digest, references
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
            key = f"{RESULTS}/{stage.__name__}-{version}-{digest(question)}"
            response = _recall(store, key, response_type)
            looked_up("results", response is not None)
            if response is None:
                response = stage(request, store, *args, **kwargs)
                if keep(response):
                    store.write_sealed(key, response.SerializeToString())
            return response

        return run

    return decorate


def _recall(store: Store, key: str, response_type: type[Response]) -> Response | None:
    if (data := store.recall(key)) is None:
        return None
    response = response_type.FromString(data)
    return response if all(store.has(own) for _, own in references(response)) else None
