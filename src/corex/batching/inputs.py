"""The images and the models of a batch, each read once."""

from functools import cached_property

from corex.batches.reading import Plan
from corex.errors import CorexError, InputError, summary
from corex.images.folder import Listing, list_images
from corex.models.given import ModelOptions
from corex.models.graph import Network
from corex.models.loading import load_network
from corex.progress import Progress


class Inputs:
    """Only those that some run needs."""

    def __init__(self, plan: Plan, bars: Progress) -> None:
        self.plan, self.cells, self.bars = plan, plan.cells, bars
        self.models = list(dict.fromkeys(cell.label.model for cell in self.cells))

    @cached_property
    def listings(self) -> dict[str, Listing]:
        """By data set. A folder without images is bad input, as a missing one is."""
        names = list(dict.fromkeys(cell.label.dataset for cell in self.cells))
        folders = dict.fromkeys(self.plan.folders[name] for name in names)
        listed = {own: list_images(*own) for own in folders}
        return {name: listed[self.plan.folders[name]] for name in names}

    def network(self, model: str) -> Network:
        self.bars.say(f"Loading {model}")
        source, options = self.plan.models[model]
        datasets = {cell.label.dataset for cell in self.cells if cell.label.model == model}
        sizes = {file.size for name in datasets for file in self.listings[name].files}
        try:
            return load_network(source, ModelOptions(**options), sizes)
        except Exception as error:
            raise InputError(f"The model does not load. {reason(error)}") from error


def reason(error: Exception) -> str:
    """For the table. Whatever ends one run, such as a lack of memory, must not end the others."""
    text = str(error) if isinstance(error, CorexError) else summary(error)
    return text.encode(errors="backslashreplace").decode()
