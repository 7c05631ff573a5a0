"""The one table from errors to gRPC and HTTP statuses."""

import logging
from dataclasses import dataclass

import grpc
from google.protobuf.any import pack
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from corex import errors
from corex.errors import CorexError
from corex.v1.gateway_pb2 import Failure

MAX_MESSAGE_BYTES = 1000  # gRPC drops a status whose trailers are too large
_DETAILS = "grpc-status-details-bin"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    grpc: StatusCode
    http: int


STATUSES: dict[str, Status] = {
    errors.InputError.reason: Status(StatusCode.INVALID_ARGUMENT, 400),
    errors.UnsupportedModelError.reason: Status(StatusCode.INVALID_ARGUMENT, 400),
    errors.LimitError.reason: Status(StatusCode.OUT_OF_RANGE, 413),
    errors.TokenError.reason: Status(StatusCode.UNAUTHENTICATED, 401),
    errors.NotFoundError.reason: Status(StatusCode.NOT_FOUND, 404),
    errors.WrongMethodError.reason: Status(StatusCode.UNIMPLEMENTED, 405),
    errors.MissingArtifactError.reason: Status(StatusCode.NOT_FOUND, 404),
    errors.ConflictError.reason: Status(StatusCode.ALREADY_EXISTS, 409),
    errors.NoResultError.reason: Status(StatusCode.FAILED_PRECONDITION, 409),
    errors.MissingProgramError.reason: Status(StatusCode.FAILED_PRECONDITION, 409),
    errors.BusyError.reason: Status(StatusCode.RESOURCE_EXHAUSTED, 429),
    errors.StoppedError.reason: Status(StatusCode.CANCELLED, 499),
    errors.CorexError.reason: Status(StatusCode.INTERNAL, 500),
    errors.UnavailableError.reason: Status(StatusCode.UNAVAILABLE, 503),
    errors.DeadlineError.reason: Status(StatusCode.DEADLINE_EXCEEDED, 504),
}


def public(error: BaseException) -> CorexError:
    """What a caller may know of an error. The rest goes into the log."""
    if isinstance(error, CorexError):
        return error
    log.error("unexpected error", exc_info=error)
    if isinstance(error, OSError):
        return errors.UnavailableError(f"The server's disk or network failed ({error.strerror}).")
    return CorexError(f"The server failed with {type(error).__name__}. Its log has the details.")


def failure(error: CorexError) -> Failure:
    text, half = str(error).encode(errors="backslashreplace"), MAX_MESSAGE_BYTES // 2
    if len(text) > MAX_MESSAGE_BYTES:
        text = text[:half] + b"..." + text[-half:]  # what is long is the input that it quotes
    return Failure(reason=error.reason, message=text.decode(errors="ignore"))


async def abort(context: grpc.aio.ServicerContext, error: CorexError) -> None:
    code, message = STATUSES[error.reason].grpc, failure(error).message
    details = [pack(error_details_pb2.ErrorInfo(reason=error.reason, domain="corex"))]
    status = status_pb2.Status(code=code.value[0], message=message, details=details)
    await context.abort(code, message, ((_DETAILS, status.SerializeToString()),))


def sent_error(error: grpc.aio.AioRpcError) -> CorexError | None:
    """The error that `abort` sent, or None if gRPC itself ended the call."""
    if not isinstance(data := error.trailing_metadata().get(_DETAILS), bytes):
        return None
    status, info = status_pb2.Status.FromString(data), error_details_pb2.ErrorInfo()
    for detail in status.details:
        detail.Unpack(info)
    return errors.error_for(info.reason, status.message)
