"""The errors that CoReX raises on purpose."""


class CorexError(Exception):
    """`reason` names the kind of error across processes. This one is a fault of CoReX itself."""

    reason = "INTERNAL"


class InputError(CorexError, ValueError):
    """Something that the user gave cannot be used. The message names the cause and the remedy."""

    reason = "INVALID_INPUT"


class UnsupportedModelError(InputError):
    """The model does something that relevance cannot be propagated through."""

    reason = "UNSUPPORTED_MODEL"


class LimitError(InputError):
    reason = "OVER_LIMIT"


class NotFoundError(InputError):
    reason = "NOT_FOUND"


class WrongMethodError(InputError):
    reason = "WRONG_METHOD"


class MissingArtifactError(InputError):
    reason = "MISSING_ARTIFACT"


class ConflictError(InputError):
    reason = "REQUEST_ID_TAKEN"


class NoResultError(InputError):
    reason = "NO_RESULT"


class MissingProgramError(InputError):
    """A feature needs an outside program that is not installed."""

    reason = "MISSING_PROGRAM"


class TokenError(InputError):
    reason = "BAD_TOKEN"


class BusyError(CorexError):
    reason = "BUSY"


class UnavailableError(CorexError):
    reason = "UNAVAILABLE"


class StoreError(UnavailableError):
    """The store is down or full."""


class DeadlineError(CorexError):
    reason = "DEADLINE_EXCEEDED"


class StoppedError(CorexError):
    reason = "CANCELLED"


KINDS: list[type[CorexError]] = [
    CorexError,
    *CorexError.__subclasses__(),
    *InputError.__subclasses__(),
]


def error_for(reason: str | None, message: str) -> CorexError:
    """The error that another process raised."""
    return next((kind for kind in KINDS if kind.reason == reason), CorexError)(message)


def summary(error: BaseException) -> str:
    """Another library's error on one line, to be quoted in one of ours."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
