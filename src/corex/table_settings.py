"""The options of the work on tables, checked without loading it."""

from collections import Counter
from collections.abc import Iterable

from corex.errors import InputError
from corex.settings import HOLDOUT, check_choice, listed, split_settings, whole
from corex.table_methods import EXTRACTORS
from corex.v1.induction_pb2 import SplitSettings
from corex.v1.tables_pb2 import TableOptions

METHODS = tuple(EXTRACTORS)
MAX_LITERALS = 4096


def table_options(
    predictions: str = "",
    labels: str = "",
    ignore: str | Iterable[str] = (),
    categorical: str | Iterable[str] = (),
    decimal: str = "",
    holdout: float = HOLDOUT,
    seed: int = 0,
) -> TableOptions:
    split = split_settings(holdout, None, seed)
    return TableOptions(
        predictions=predictions,
        labels=labels,
        ignore=[ignore] if isinstance(ignore, str) else ignore,
        categorical=[categorical] if isinstance(categorical, str) else categorical,
        decimal=decimal,
        holdout=split.holdout,
        seed=split.seed,
    )


def split_of(options: TableOptions) -> SplitSettings:
    """Checked, and with the default share, which a request to a server may leave out."""
    share = options.holdout if options.HasField("holdout") else HOLDOUT
    return split_settings(share, None, options.seed)


def check_method(method: str, max_literals: int | None, can_query: bool) -> None:
    check_choice("method", method, METHODS)
    if method != "native" and not can_query:
        raise InputError(
            f"The method {method} must query the model on new rows, which a column of predictions "
            "cannot answer. Give --model, or use --method native."
        )
    if max_literals is not None:
        whole("max-literals", max_literals, 1, MAX_LITERALS)
        if method != "native":
            raise InputError("Only the method native takes --max-literals. Leave it out.")


def methods_of(given: str | Iterable[str]) -> list[str]:
    """All, if none is given."""
    for name in (names := listed(given)):
        check_choice("method", name, METHODS)
    return list(dict.fromkeys(names or METHODS))


def distinct_names(names: Iterable[str]) -> list[str]:
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered
