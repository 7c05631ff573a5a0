"""The errors that CoReX raises on purpose."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause and the remedy."""


class UnsupportedModelError(InputError):
    """The model does something that relevance cannot be propagated through."""


def summary(error: BaseException) -> str:
    """Another library's error on one line, to be quoted in one of ours."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
