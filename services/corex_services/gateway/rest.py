"""The gateway's operations over HTTP."""

import json
import mimetypes
from collections.abc import AsyncIterator, Callable
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response, StreamingResponse
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from corex.errors import InputError, NotFoundError, WrongMethodError
from corex.v1 import gateway_pb2 as api
from corex.verbalization.result import document
from corex_services.gateway.core import Gateway
from corex_services.gateway.limits import check_limit, unhurried
from corex_services.gateway.multipart import dataset_pieces
from corex_services.gateway.openapi import Description
from corex_services.gateway.results import QUESTIONS_AT_ONCE
from corex_services.gateway.routes import BYTES, EVENTS, FORM, JSON, ROUTES, Route
from corex_services.shell import logs
from corex_services.shell.slots import Slots
from corex_services.shell.statuses import failure, public

MAX_JSON_BYTES = 2**21  # the raters' forms, in base64
# A report holds users' text, so it gets no script and not the gateway's origin.
_ARTIFACT_HEADERS = {"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"}


def rest_app(gateway: Gateway, guard: Callable[[ASGIApp], ASGIApp]) -> FastAPI:
    # FastAPI's pages for the document would load scripts from another host.
    app = FastAPI(
        title="CoReX",
        version=version("corex-xai"),
        docs_url=None,
        redoc_url=None,
        middleware=[Middleware(guard)],
        exception_handlers={HTTPException: _no_route},
    )
    description, bodies = Description(), Slots("image uploads", QUESTIONS_AT_ONCE)
    for route in ROUTES:
        app.add_api_route(
            route.path,
            _endpoint(gateway, route, bodies),
            methods=[route.verb],
            operation_id=route.rpc,
            summary=route.rpc,
            response_class=Response,
            openapi_extra=description.operation(route),
        )
    schemes = {"token": {"type": "http", "scheme": "bearer"}}
    app.openapi()["components"] = {"schemas": description.schemas, "securitySchemes": schemes}
    return app


async def _no_route(request: Request, error: Exception) -> Response:
    kind = WrongMethodError if getattr(error, "status_code", 0) == 405 else NotFoundError
    raise kind(f"There is no {request.method} {request.scope['path'][:200]}. See /openapi.json.")


def _endpoint(gateway: Gateway, route: Route, bodies: Slots) -> Callable:
    async def endpoint(request: Request) -> Response:
        logs.current()["method"] = route.rpc
        answer = gateway.call(route.rpc, await _request(route, request, gateway.limits, bodies))
        if route.gives == JSON:
            return JSONResponse(_document(route, await answer))
        first = await anext(answer)  # while an error can still have its status
        if route.gives == EVENTS:
            headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            return StreamingResponse(_events(route, first, answer), 200, headers, EVENTS)
        kind = mimetypes.guess_type(request.path_params["name"])[0] or BYTES
        return StreamingResponse(_chunks(first, answer), 200, _ARTIFACT_HEADERS, kind)

    return endpoint


async def _request(route: Route, request: Request, limits: api.Limits, bodies: Slots) -> Any:
    """The RPC's request, or an async iterator of them."""
    query, content_type = _query(route, request), request.headers.get("content-type", "")
    if BYTES in route.takes and content_type.startswith(FORM):
        raise InputError("The body must be the file itself, and no form. Use curl --data-binary.")
    if route.rpc == "UploadModel":
        first = _parsed({"name": query.pop("name", ""), "spec": query}, api.UploadModelRequest)
        chunks = _body(request, limits.upload_bytes, "one upload")
        return _after(first, (api.UploadModelRequest(chunk=chunk) async for chunk in chunks))
    if route.rpc == "UploadTable":
        chunks = _body(request, limits.upload_bytes, "one upload")
        pieces = (api.UploadTableRequest(chunk=chunk) async for chunk in chunks)
        return _after(_parsed(query, api.UploadTableRequest), pieces)
    if route.rpc == "UploadDataset":
        name = _parsed(query, api.UploadDatasetRequest)
        return _after(name, _dataset(request, content_type, limits))
    fields = query | (await _json(request) if JSON in route.takes else {}) | request.path_params
    if route.rpc == "GetView":
        fields = {"id": fields.pop("id"), "view": fields}
    message: Any = _parsed(fields, GetMessageClass(route.method.input_type))
    if BYTES in route.takes:
        with bodies.take():
            message.image = await _whole(request, limits.image_bytes, "one image")
    return message


async def _dataset(
    request: Request, content_type: str, limits: api.Limits
) -> AsyncIterator[api.UploadDatasetRequest]:
    chunks = _body(request, limits.upload_bytes, "one upload")
    if content_type.startswith(JSON):
        yield _parsed(await _json(request), api.UploadDatasetRequest)
    elif content_type.startswith(FORM):
        async for piece in dataset_pieces(content_type, chunks):
            yield piece
    else:
        async for chunk in chunks:
            yield api.UploadDatasetRequest(zip=chunk)


def _query(route: Route, request: Request) -> dict[str, Any]:
    known = {field.name: field for field in route.query}
    query: dict[str, Any] = {}
    for name in request.query_params:
        if name not in known:
            hint = f"Give {', '.join(known)}" if known else "Give none"
            raise InputError(f"The query parameter {name[:50]!r} is unknown here. {hint}.")
        values = request.query_params.getlist(name)
        query[name] = ",".join(values).split(",") if known[name].is_repeated else values[-1]
        if known[name].type == known[name].TYPE_BOOL:
            query[name] = {"true": True, "false": False}.get(values[-1].lower(), values[-1])
    return query


async def _body(request: Request, limit: int, what: str) -> AsyncIterator[bytes]:
    check = partial(check_limit, limit=limit, what=f"bytes in {what}")
    check(int(request.headers.get("content-length", 0)))
    total = 0
    async for chunk in request.stream():
        check(total := total + len(chunk))
        yield chunk


async def _whole(request: Request, limit: int, what: str) -> bytes:
    return b"".join([chunk async for chunk in unhurried(_body(request, limit, what))])


async def _json(request: Request) -> dict[str, Any]:
    body = await _whole(request, MAX_JSON_BYTES, "a JSON body")
    try:
        fields = json.loads(body or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is no JSON ({error}). Correct it.") from error
    if not isinstance(fields, dict):
        raise InputError("The body is no JSON object. Correct it.")
    return fields


def _parsed[Parsed: Message](fields: dict[str, Any], kind: type[Parsed]) -> Parsed:
    try:
        return json_format.ParseDict(fields, kind())
    except (json_format.ParseError, OverflowError, SystemError, ValueError) as error:
        cause = str(error).partition("\n")[0]  # the rest lists the fields in another spelling
        raise InputError(f"The request is malformed. {cause} See /openapi.json.") from error


def _document(route: Route, response: Message) -> dict[str, Any]:
    return document(getattr(response, route.resource.name) if route.resource else response)


async def _after[Parsed: Message](
    first: Parsed, rest: AsyncIterator[Parsed]
) -> AsyncIterator[Parsed]:
    yield first
    async for message in rest:
        yield message


async def _chunks(first: Any, rest: AsyncIterator) -> AsyncIterator[bytes]:
    async for response in _after(first, rest):
        yield response.chunk


async def _events(route: Route, first: Message, rest: AsyncIterator) -> AsyncIterator[str]:
    try:
        async for response in _after(first, rest):
            yield f"event: job\ndata: {json.dumps(_document(route, response))}\n\n"
    except Exception as error:
        yield f"event: error\ndata: {json.dumps(document(failure(public(error))))}\n\n"
