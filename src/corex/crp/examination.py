"""One new image, from its file to a theory's verdict, with no trip to the store on the way."""

import io

from corex.crp.stage import Subject, concepts_in
from corex.decision import margin
from corex.depictions import depiction
from corex.errors import InputError, LimitError
from corex.images.decoding import OversizedImageError, UnreadableImageError, read_frame
from corex.models.cache import NetworkCache
from corex.relations.stage import state_facts
from corex.store import Store
from corex.v1.crp_pb2 import ExamineRequest, ExamineResponse


def examine(request: ExamineRequest, store: Store, networks: NetworkCache) -> ExamineResponse:
    try:
        frame = read_frame(io.BytesIO(request.image), networks.get(request.network).preprocessing)
    except UnreadableImageError as error:
        kind = LimitError if isinstance(error, OversizedImageError) else InputError
        raise kind(f"The image cannot be used: {error}. Send the bytes of another.") from error
    subject = Subject(request.network, request.masks, request.concepts)
    concepts, (logits,) = concepts_in(frame[None], subject, request.decision, networks)
    facts = state_facts(concepts, request.relations, request.domain)
    return ExamineResponse(
        margin=margin(request.decision, logits),
        rules=[number for number, rule in enumerate(request.theory.rules) if facts.fires(rule)[0]],
        concepts=concepts.of_frame(0),
        facts=facts.to_message(),
        depiction=depiction(frame, concepts.traces(0)) if request.depict else None,
    )
