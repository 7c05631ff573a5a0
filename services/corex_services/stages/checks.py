"""Checking a stage's request that came over the network, and filling in its defaults."""

from google.protobuf.message import Message

from corex.errors import InputError
from corex.images.decoding import check_preprocessing
from corex.settings import Settings, check_theory, options_in
from corex.v1.common_pb2 import Decision, Preprocessing
from corex.v1.job_pb2 import JobSettings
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
        if part and (given or part != "split"):
            options = options_in(JobSettings(**{part: value})) if given else {}
            value.CopyFrom(getattr(Settings(**options).message(), part))
        elif isinstance(value, Decision) and not value.HasField("target"):
            raise InputError("The request has no decision. Give at least its target.")
        elif isinstance(value, Preprocessing):
            check_preprocessing(value)
        elif isinstance(value, Theory):
            check_theory(value)
