"""Checking a stage's request that came over the network, and filling in its defaults."""

from google.protobuf.message import Message

from corex.errors import InputError
from corex.images.decoding import check_preprocessing
from corex.relations.definitions import SETS
from corex.relations.domain import check_domain
from corex.settings import Settings, arities, check_theory, options_in
from corex.v1.common_pb2 import Decision, Preprocessing
from corex.v1.induction_pb2 import SplitRequest
from corex.v1.inference_pb2 import PredictRequest
from corex.v1.job_pb2 import JobSettings, Study
from corex.v1.relations_pb2 import Domain
from corex.v1.theory_pb2 import Theory

# By the name of a message of settings, its field in JobSettings.
_PARTS = {
    field.message_type.name: field.name
    for field in JobSettings.DESCRIPTOR.fields
    if field.message_type and field.message_type.name.endswith("Settings")
}


def complete(request: Message) -> None:
    for field in request.DESCRIPTOR.fields:
        if field.message_type is None or field.is_repeated:
            continue
        value, given = getattr(request, field.name), request.HasField(field.name)
        part = _PARTS.get(field.message_type.name)
        # A split without settings holds everything out, so it has no defaults.
        if part and (given or not isinstance(request, SplitRequest)):
            options = options_in(JobSettings(**{part: value})) if given else {}
            value.CopyFrom(getattr(Settings(**options).message(), part))
        elif isinstance(value, PredictRequest):
            complete(value)
        elif isinstance(value, Decision) and not value.HasField("target"):
            raise InputError("The request has no decision. Give at least its target.")
        elif isinstance(value, Preprocessing):
            check_preprocessing(value)
        elif isinstance(value, Domain):
            check_domain(value)
        elif isinstance(value, Theory):
            _check_form(value)
        elif isinstance(value, Study):
            Settings(language=value.settings.language or "en").message()
            check_domain(value.settings.domain)
            check_theory(value.theory, arities(SETS, value.settings.domain))


def _check_form(theory: Theory) -> None:
    """Without its domain theory. The facts refuse a predicate that they do not state."""
    literals = (literal for rule in theory.rules for literal in rule.literals)
    derived = {own.relation: min(len(own.concepts), 2) for own in literals}
    check_theory(theory, derived | arities(SETS, Domain()))
