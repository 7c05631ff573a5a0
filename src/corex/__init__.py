"""CoReX: explain a CNN's decisions with rules over its concepts and their spatial relations."""

# Lazy, so that `corex --help` and the symbolic stages do not import torch.
lazy from corex.api import apply, explain, explain_classes
lazy from corex.audits import (
    ablate,
    describe_concepts,
    export,
    name_concepts,
    rating_sheet,
    relearn,
    repair,
    score_ratings,
    suggest_names,
    verify,
    why,
)
lazy from corex.batching.call import batch
lazy from corex.client import Client
lazy from corex.comparing import compare
lazy from corex.differences.call import diff
lazy from corex.errors import CorexError, InputError
lazy from corex.fitting import fit_head
lazy from corex.notebook import View
lazy from corex.probing import heatmaps, inspect
lazy from corex.runs import Run
lazy from corex.settings import Settings
lazy from corex.showing import save_figures, view
lazy from corex.tables import fit_table, rules
lazy from corex.tabular.estimators import C45Pane, NativeRules, Refne, RxNCM, RxREN, Trepan
lazy from corex.tabular.mlp import Mlp

__all__ = [
    "C45Pane",
    "Client",
    "CorexError",
    "InputError",
    "Mlp",
    "NativeRules",
    "Refne",
    "Run",
    "RxNCM",
    "RxREN",
    "Settings",
    "Trepan",
    "View",
    "ablate",
    "apply",
    "batch",
    "compare",
    "describe_concepts",
    "diff",
    "explain",
    "explain_classes",
    "export",
    "fit_head",
    "fit_table",
    "heatmaps",
    "inspect",
    "name_concepts",
    "rating_sheet",
    "relearn",
    "repair",
    "rules",
    "save_figures",
    "score_ratings",
    "suggest_names",
    "verify",
    "view",
    "why",
]
