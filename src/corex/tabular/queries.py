"""Asking an MLP through the inference service: both ends of that call."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from corex.errors import MissingProgramError
from corex.store import Store
from corex.tabular.mlp import Mlp
from corex.tabular.models import TableModel
from corex.tabular.reading import read_table
from corex.v1.common_pb2 import Artifact
from corex.v1.tables_pb2 import PredictRowsRequest, PredictRowsResponse

Inference = Callable[[PredictRowsRequest], PredictRowsResponse]
CELLS_AT_ONCE = 500_000  # which keeps a query far below gRPC's limit


def predict_rows(request: PredictRowsRequest, store: Store) -> PredictRowsResponse:
    model = Mlp.from_bytes(store.get(request.model))
    return PredictRowsResponse(classes=model.indices(read_table(request.rows)).tolist())


def remote_model(artifact: Artifact, store: Store, inference: Inference | None) -> TableModel:
    def decide(frame: pd.DataFrame) -> np.ndarray:
        if not inference:
            raise MissingProgramError(
                "The induction service cannot query models. Its operator must set "
                "COREX_INFERENCE_ADDRESS for it."
            )
        step, places = max(CELLS_AT_ONCE // frame.shape[1], 1), list[int]()
        for start in range(0, len(frame), step):
            rows = frame.iloc[start : start + step].to_parquet(index=False)
            places += inference(PredictRowsRequest(model=artifact, rows=rows)).classes
        return mlp.names[places]

    mlp = Mlp.from_bytes(store.get(artifact))
    return TableModel.of_mlp(mlp, decide)
