"""Images grouped by the rules that fire on them."""

import numpy as np

from corex.v1.verbalization_pb2 import Cluster
from corex.verbalization.casebook import Casebook

PROTOTYPES, OUTLIERS = 3, 10
RARE_SHARE, RARE_IMAGES = 0.01, 2
MIN_GAP = 0.05  # of similarity, so that near-identical images have no outliers


def clusters(book: Casebook) -> list[Cluster]:
    """The largest first."""
    kinds, kind = np.unique(book.outcomes.fired, axis=0, return_inverse=True)
    found = [_cluster(book, fired, kind.ravel() == index) for index, fired in enumerate(kinds)]
    return sorted(found, key=lambda cluster: (-cluster.size, list(cluster.rules)))


def uncovered(book: Casebook) -> list[str]:
    """The images that the model takes for the target, though no rule fires."""
    return book.examples.path[book.examples.decided & ~book.outcomes.fired.any(1)].tolist()


def _cluster(book: Casebook, fired: np.ndarray, members: np.ndarray) -> Cluster:
    """An image is typical if its relevances point as those of the whole cluster do."""
    directions = book.profiles.directions
    centre = members @ directions
    # Rounded, so that the last bits of a sum decide no order.
    typical = (directions @ centre / (np.linalg.norm(centre) or 1)).round(6)
    low, high = np.quantile(typical[members], [0.25, 0.75])
    unusual = members & (typical < low - max(1.5 * (high - low), MIN_GAP))  # Tukey's fence
    agrees = book.outcomes.explained == book.examples.decided
    return Cluster(
        rules=np.flatnonzero(fired).tolist(),
        size=members.sum(),
        targets=book.examples.decided[members].sum(),
        rare=bool(members.sum() <= max(RARE_IMAGES, RARE_SHARE * len(members))),
        prototypes=book.examples.path[
            book.best(members & ~unusual, PROTOTYPES, (), typical, agrees)
        ],
        outliers=book.examples.path[book.best(unusual, OUTLIERS, (), -typical)],
    )
