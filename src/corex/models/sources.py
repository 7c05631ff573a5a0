"""From a model's name, or a function in a file, to a PyTorch module."""

import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from torch import nn

from corex.errors import InputError, summary
from corex.models.checkpoints import load_weights, read_checkpoint
from corex.models.given import LIBRARIES, Model, source_and_name
from corex.paths import PathLike
lazy from corex.models import zoo


def load_module(model: Model, weights: PathLike | None = None) -> nn.Module:
    """For a FILE.py that imports its neighbours, call this within `imports_of`."""
    if isinstance(model, nn.Module):
        if weights is not None:
            raise InputError("A module is never changed, so load the weights into it yourself.")
        return model
    source, name = source_and_name(model)
    checkpoint = None if weights is None else read_checkpoint(Path(weights))
    if source in LIBRARIES:
        return zoo.LOADERS[source](name, checkpoint)
    if not source.endswith(".py"):
        raise InputError(
            f"{os.fspath(model)!r} is no model. Give timm:NAME, torchvision:NAME, a folder from "
            "`corex fit-head`, or FILE.py:FUNCTION; a checkpoint goes in --weights."
        )
    module = _built_by(Path(source), name)
    if checkpoint:
        load_weights(module, checkpoint)
    return module


@contextmanager
def imports_of(model: Model) -> Iterator[None]:
    """Let a FILE.py import from its folder and the current one, and then forget those modules.

    Likewise those of any folder that it puts on the path itself. Otherwise the next model's
    `import net` would get this model's net.py.
    """
    if isinstance(model, nn.Module) or not (source := source_and_name(model)[0]).endswith(".py"):
        yield
        return
    roots = [Path(source).resolve().parent, Path.cwd()]
    path, known = sys.path, set(sys.modules)
    sys.path = [str(roots[0]), *path, str(roots[1])]
    try:
        yield
    finally:
        roots += [Path(entry).resolve() for entry in sys.path if entry not in path]
        new = set(sys.modules) - known
        own = {name for name in new if "." not in name and _lies_in(sys.modules[name], roots)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]
        sys.path = path


def _lies_in(module: object, roots: list[Path]) -> bool:
    fields = getattr(module, "__dict__", {})
    places = fields.get("__path__") or [fields.get("__file__")]
    return any(Path(place).parent.resolve() in roots for place in places if place)


def _built_by(file: Path, function: str) -> nn.Module:
    if not file.is_file():
        raise InputError(f"The model file {file} does not exist. Check the path.")
    try:
        build = runpy.run_path(str(file), run_name="corex_user_model").get(function)
        module = build() if callable(build) else None
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}:{function} failed ({summary(error)}). Fix that file.") from error
    if not isinstance(module, nn.Module):
        found = f"returns a {type(module).__name__}" if callable(build) else "is no function"
        raise InputError(f"{file}:{function} {found}. Name a function that returns an nn.Module.")
    return module
