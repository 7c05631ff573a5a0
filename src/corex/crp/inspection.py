"""What CoReX makes of a model, found without any image: its layers, its rules and its gaps."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from corex.crp.routing import pooled_shape
from corex.crp.rules import Composite, composite_named, rule_for, rule_name
from corex.errors import LimitError, UnsupportedModelError
from corex.models.cache import NetworkCache
from corex.models.given import Model, ModelOptions
from corex.models.graph import Network, Node, OperationError, Refusal
from corex.models.layers import default_layer, layer_names, layer_node
from corex.models.loading import load_network
from corex.models.operations import Kind
from corex.models.vetting import check_one_image, check_size
from corex.settings import Settings
from corex.store import Store
from corex.v1.crp_pb2 import Inspection, InspectRequest, InspectResponse

NO_RELEVANCE = "none: it only feeds a gate"
# Where the canonical form's name would tell a user little.
_WORDS = {"addcmul": "scale and shift", "max_pool2d_with_indices": "max_pool2d", "mul": "gate"}


def inspect(request: InspectRequest, store: Store, networks: NetworkCache) -> InspectResponse:
    rules = composite_named(request.composite or Settings.composite)
    return InspectResponse(inspection=_inspection(networks.get(request.network), rules, []))


def inspect_model(model: Model, options: ModelOptions, composite: str) -> Inspection:
    """Raises for a model that cannot be loaded or run, but not for one that has gaps."""
    rules = composite_named(composite)
    try:
        network = load_network(model, options)
    except OperationError as error:
        if error.network is None:
            return Inspection(gaps=_grouped(error.refusals))
        return _inspection(error.network, rules, error.refusals)
    except UnsupportedModelError as error:
        return Inspection(gaps=[_whole(error)])
    return _inspection(network, rules, [])


def _inspection(network: Network, composite: Composite, known: Sequence[Refusal]) -> Inspection:
    nodes = list(network.nodes.values())[1:]
    late = {node.name: own for node in nodes if (own := list(_shape_refusals(network, node)))}
    refused = {node.name for node in nodes if node.kind is Kind.UNSUPPORTED} | late.keys()
    gaps = _grouped([*known, *(refusal for own in late.values() for refusal in own)])
    try:
        check_size(network)
    except LimitError as error:
        gaps.append(_whole(error))
    try:
        layers = list(_layers(network, refused))
    except UnsupportedModelError as error:
        layers, gaps = [], [*gaps, _whole(error)]
    counts = Counter(
        (_WORDS.get(node.function, node.function), _rule_name(network, node, composite))
        for node in nodes
        if node.name not in refused
    )
    operations = [
        Inspection.Operation(operation=operation, rule=rule, count=count)
        for (operation, rule), count in counts.items()
    ]
    return Inspection(layers=layers, operations=operations, gaps=gaps)


def _layers(network: Network, refused: set[str]) -> Iterator[Inspection.UsableLayer]:
    default = default_layer(network)
    names = layer_names(network) | {layer_node(network, default).name: default}
    for node in network.nodes.values():
        if (name := names.get(node.name)) and refused.isdisjoint(network.ancestors(node.name)):
            _, channels, height, width = node.shape
            yield Inspection.UsableLayer(
                name=name, channels=channels, height=height, width=width, default=name == default
            )


def _rule_name(network: Network, node: Node, composite: Composite) -> str:
    if node.name not in network.relevant:
        return NO_RELEVANCE
    return rule_name(rule_for(network, node, composite))


def _shape_refusals(network: Network, node: Node) -> Iterator[Refusal]:
    """What tracing lets through, and a job would refuse later."""
    try:
        if node.kind is not Kind.UNSUPPORTED:
            check_one_image(node)
        if node.kind in (Kind.AVERAGE_POOL, Kind.MAX_POOL) and node.name in network.relevant:
            pooled_shape(network, node)
    except OperationError as error:
        yield from error.refusals


def _grouped(refusals: Sequence[Refusal]) -> list[Inspection.Gap]:
    places = defaultdict(list)
    for refusal in refusals:
        places[refusal.function, f"It {refusal.problem}. {refusal.remedy}"].append(refusal.place)
    return [
        Inspection.Gap(
            operation=operation, places=list(dict.fromkeys(own)), count=len(own), reason=reason
        )
        for (operation, reason), own in places.items()
    ]


def _whole(error: Exception) -> Inspection.Gap:
    return Inspection.Gap(count=1, reason=str(error))
