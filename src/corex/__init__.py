"""CoReX: explain a CNN's decisions with rules over its concepts and their spatial relations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corex.api import apply as apply
    from corex.api import explain as explain
    from corex.api import explain_classes as explain_classes
    from corex.audits import ablate as ablate
    from corex.audits import describe_concepts as describe_concepts
    from corex.audits import export as export
    from corex.audits import name_concepts as name_concepts
    from corex.audits import rating_sheet as rating_sheet
    from corex.audits import relearn as relearn
    from corex.audits import repair as repair
    from corex.audits import score_ratings as score_ratings
    from corex.audits import suggest_names as suggest_names
    from corex.audits import verify as verify
    from corex.audits import why as why
    from corex.batching.call import batch as batch
    from corex.client import Client as Client
    from corex.comparing import compare as compare
    from corex.differences.call import diff as diff
    from corex.errors import CorexError as CorexError
    from corex.errors import InputError as InputError
    from corex.fitting import fit_head as fit_head
    from corex.notebook import View as View
    from corex.probing import heatmaps as heatmaps
    from corex.probing import inspect as inspect
    from corex.runs import Run as Run
    from corex.settings import Settings as Settings
    from corex.showing import save_figures as save_figures
    from corex.showing import view as view
    from corex.tables import fit_table as fit_table
    from corex.tables import rules as rules
    from corex.tabular.estimators import C45Pane as C45Pane
    from corex.tabular.estimators import NativeRules as NativeRules
    from corex.tabular.estimators import Refne as Refne
    from corex.tabular.estimators import RxNCM as RxNCM
    from corex.tabular.estimators import RxREN as RxREN
    from corex.tabular.estimators import Trepan as Trepan
    from corex.tabular.mlp import Mlp as Mlp

# Loaded on first use, so that `corex --help` and the symbolic stages do not import torch.
_MODULES = {
    name: module
    for module, names in {
        "api": "apply explain explain_classes",
        "audits": "ablate describe_concepts export name_concepts rating_sheet relearn "
        "repair score_ratings suggest_names verify why",
        "batching.call": "batch",
        "client": "Client",
        "comparing": "compare",
        "differences.call": "diff",
        "errors": "CorexError InputError",
        "fitting": "fit_head",
        "notebook": "View",
        "probing": "heatmaps inspect",
        "runs": "Run",
        "settings": "Settings",
        "showing": "save_figures view",
        "tables": "fit_table rules",
        "tabular.estimators": "C45Pane NativeRules Refne RxNCM RxREN Trepan",
        "tabular.mlp": "Mlp",
    }.items()
    for name in names.split()
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'corex' has no attribute {name!r}")
    return getattr(import_module(f"corex.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
