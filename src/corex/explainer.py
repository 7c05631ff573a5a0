"""One model and one folder, ready for any number of decisions to be explained."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from corex.decision import parse_decision
from corex.images.folder import list_images
from corex.local import Here
from corex.models.given import Model, ModelOptions, model_name
from corex.models.remembering import remembered, traced
from corex.paths import PathLike
from corex.progress import Progress
from corex.remote import Server
from corex.runs import Run
from corex.settings import Settings, check_one_holdout
from corex.v1.common_pb2 import Decision


class Explainer:
    """The arguments are those of `corex.explain`. All that can be refused quickly is, at once."""

    def __init__(
        self,
        images: PathLike,
        holdout_images: PathLike | None,
        device: str,
        store: PathLike | None,
        server: str | None,
        progress: bool,
        settings: Mapping[str, Any],
    ) -> None:
        self.settings, self.bars = Settings.given(settings).message(), Progress(progress)
        check_one_holdout(settings.get("holdout"), holdout_images)
        self.place = (
            Here(store, device, self.bars)
            if server is None
            else Server(server, store, device, self.bars)
        )
        with self.bars.stage("images"):
            self.listing = list_images(images, holdout_images)

    def load(
        self,
        model: Model,
        options: ModelOptions,
        targets: Iterable[str | int],
        contrast: str | int | None = None,
    ) -> list[Decision]:
        sizes = {file.size for file in self.listing.files}
        with self.bars.stage("model"):
            if isinstance(self.place, Here):
                known = remembered(model, options, sizes, self.place.store)
            else:
                known = traced(model, options, sizes, self.place.take)
        self.settings.model_name = model_name(model)
        self.settings.network.CopyFrom(known.network)
        labels = [own.names for own in known.labels]
        return [parse_decision(target, contrast, labels, known.logit_count) for target in targets]

    def explain(self, decision: Decision) -> Run:
        settings = deepcopy(self.settings)
        settings.decision.CopyFrom(decision)
        return self.place.explain(settings, self.listing)
