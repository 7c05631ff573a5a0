"""The forms of a model for tables, behind one way to ask it."""

import annotationlib
import copy
import inspect
import os
import runpy
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corex.errors import CorexError, InputError, summary
from corex.paths import read_file
from corex.tabular.mlp import FILE, Mlp


@dataclass(frozen=True)
class TableModel:
    function: Callable[[pd.DataFrame], Any]
    columns: Sequence[Any] = ()  # those that it takes, if it says so
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that it knows
    classes: Sequence[str] = ()
    dropped: Sequence[str] = ()  # columns that it does without, but that tell rows apart

    def decide(self, frame: pd.DataFrame) -> np.ndarray:
        """One class for each row. Of scores, that is the index of the highest."""
        try:
            given = np.asarray(self.function(frame.copy()))  # which it may change
        except CorexError:
            raise
        except Exception as error:
            raise InputError(
                f"The model failed on a table of {frame.shape[1]} columns ({summary(error)}). It "
                "gets all but the labels and those that are ignored."
            ) from error
        unknown = pd.isna(given).any()
        if given.ndim == 2:
            given = given.argmax(1) if given.shape[1] > 1 else given[:, 0]
        if given.shape != (len(frame),) or unknown:
            raise InputError(
                f"The model must give a class for each of {len(frame)} rows, and did not."
            )
        if given.dtype.kind == "f" and (given % 1).any():
            raise InputError(
                f"The model gives numbers such as {given[given % 1 != 0][0]:.3g}, and not classes. "
                "Have it return classes, or one score for each class."
            )
        return given

    @classmethod
    def of_mlp(cls, mlp: Mlp, function: Callable | None = None) -> TableModel:
        names = [own.name for own in mlp.columns]
        known = {own.name: list(own.codes) for own in mlp.columns if own.categories is not None}
        return cls(function or mlp.predict, names, known, list(mlp.names), mlp.dropped)

    @classmethod
    def of(cls, model: Any, arrays: bool = False) -> TableModel:
        """A plain function gets a DataFrame, or else with `arrays` an array."""
        if isinstance(model, str | os.PathLike):
            model = _loaded(os.fspath(model))
        if isinstance(model, Mlp):
            return cls.of_mlp(model)
        if (torch := sys.modules.get("torch")) and isinstance(model, torch.nn.Module):
            return cls(_of_module(torch, model))
        if not callable(function := getattr(model, "predict", model)):
            raise InputError(
                f"The model is a {type(model).__name__}. Give a function of rows, an estimator, "
                "an nn.Module, an MLP's file, or FILE.py:FUNCTION."
            )
        owner = getattr(function, "__self__", None)
        names = list(getattr(owner, "feature_names_in_", ()))
        if not names and (arrays or hasattr(owner, "n_features_in_")):
            return cls(lambda frame: function(frame.to_numpy()))
        return cls((lambda frame: function(frame[names])) if names else function, names)


def _loaded(name: str) -> Any:
    source, _, function = name.rpartition(":")
    if not source.endswith(".py"):
        return Mlp.from_bytes(read_file(Path(name, FILE) if Path(name).is_dir() else name))
    try:
        sys.path.insert(0, folder := str(Path(source).resolve().parent))
        found = runpy.run_path(source, run_name="corex_user_model")[function]
        unresolved = annotationlib.Format.FORWARDREF
        parameters = inspect.signature(found, annotation_format=unresolved).parameters.values()
        takes_rows = any(
            own.default is own.empty and own.kind <= own.POSITIONAL_OR_KEYWORD for own in parameters
        )
        return found if takes_rows else found()
    except Exception as error:
        raise InputError(f"{name} gives no model ({summary(error)}). Check the file.") from error
    finally:
        sys.path.remove(folder)


def _of_module(torch: Any, given: Any) -> Callable[[pd.DataFrame], np.ndarray]:
    module = copy.deepcopy(given).cpu().float().eval()  # the caller's stays as it is

    def scores(frame: pd.DataFrame) -> np.ndarray:
        with torch.inference_mode():
            outputs = module(torch.tensor(frame.to_numpy(np.float32))).reshape(len(frame), -1)
        if not outputs.isfinite().all():
            raise InputError("The model's outputs are not finite on some rows. Fill in their gaps.")
        if outputs.shape[1] == 1:
            # It is a probability if it stays one on inputs far out, where a logit would not.
            far = 1e4 * torch.randn(64, frame.shape[1], generator=torch.Generator().manual_seed(0))
            with torch.inference_mode():
                bounded = (
                    torch.cat([module(far).flatten(), outputs[:, 0]]) - 0.5
                ).abs().max() <= 0.5
            return (outputs[:, 0] > (0.5 if bounded else 0)).int().numpy()
        return outputs.numpy()

    return scores
