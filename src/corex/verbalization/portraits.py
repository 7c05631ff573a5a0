"""A concept over all images: how it ranks, and its reference images (RelMax)."""

from corex.errors import LimitError
from corex.store import Store
from corex.v1.verbalization_pb2 import Portrait, PortrayRequest, PortrayResponse
from corex.verbalization.casebook import Casebook
from corex.verbalization.views.pixels import crop, encoded

REFERENCES, MAX_REFERENCES = 6, 32
MAX_CROPS = 256  # in one response, which keeps it below gRPC's limit


def portray(request: PortrayRequest, store: Store) -> PortrayResponse:
    book = Casebook(request.study, store)
    if len(request.concepts) * max(request.references, 1) > MAX_CROPS:
        raise LimitError(f"One call gives at most {MAX_CROPS} reference images. Ask for fewer.")
    return PortrayResponse(
        concepts=[portrait(book, name, request.references) for name in request.concepts]
    )


def portrait(book: Casebook, concept: str, references: int) -> Portrait:
    relevance = book.relevance(concept)
    return Portrait(
        concept=concept,
        name=book.wording.names.get(concept),
        suggestion=book.wording.suggestions.get(concept),
        positive=int((relevance > 0).sum()),
        negative=int((relevance < 0).sum()),
        ranks=book.profiles.rank_histogram(concept),
        references=[
            Portrait.Reference(
                path=book.examples.path[example],
                relevance=relevance[example],
                jpeg=encoded(crop(book.frame(example), book.regions(example, concept))),
            )
            for example in book.references(concept, references)
        ],
    )
