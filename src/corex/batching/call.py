"""`corex.batch`."""

from pathlib import Path

from corex.batches.folder import BatchFolder
from corex.batches.reading import read_plan
from corex.batches.result import Batch
from corex.paths import PathLike
from corex.progress import Progress
lazy from corex.batching.here import batch_here
lazy from corex.batching.inputs import Inputs
lazy from corex.batching.there import batch_on
lazy from corex.models.cache import plain_torch


def batch(
    file: PathLike,
    *,
    out: PathLike,
    device: str = "auto",
    store: PathLike | None = None,
    server: str | None = None,
    progress: bool = False,
) -> Batch:
    """Make the runs of a YAML matrix in `out`, and a table of them. See docs/batches.md.

    A failed run raises nothing, so look at `passed`. Calling this again does what is missing.
    """
    plan = read_plan(file)
    folder = BatchFolder(Path(out), [cell.label for cell in plan.cells], plan.keep)

    # Importing torch takes seconds, and a wrong file is refused by now.
    inputs = Inputs(plan, Progress(progress))
    with plain_torch():
        if server is None:
            result = batch_here(inputs, folder, store, device)
        else:
            result = batch_on(server, inputs, folder, device)
    return Batch(result, Path(out).absolute())
