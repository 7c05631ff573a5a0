"""The REST form of each RPC."""

from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor

from corex.v1.common_pb2 import ModelSpec
from corex.v1.gateway_pb2 import UploadModelRequest
from corex.v1.verbalization_pb2 import View
from corex_services.gateway.core import SERVICE

JSON, BYTES, ZIP, FORM, EVENTS = (
    "application/json",
    "application/octet-stream",
    "application/zip",
    "multipart/form-data",
    "text/event-stream",
)
_NAME: Any = UploadModelRequest.DESCRIPTOR.fields_by_name["name"]


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    rpc: str
    takes: tuple[str, ...] = ()
    gives: str = JSON

    @property
    def method(self) -> MethodDescriptor:
        return SERVICE.methods_by_name[self.rpc]

    @property
    def query(self) -> list[FieldDescriptor]:
        if self.rpc == "UploadModel":
            return [_NAME, *ModelSpec.DESCRIPTOR.fields]
        if self.rpc in ("UploadDataset", "UploadTable"):
            return [self.method.input_type.fields_by_name["name"]]
        message: Any = View.DESCRIPTOR if self.rpc == "GetView" else self.method.input_type
        return [
            field
            for field in message.fields
            if JSON not in self.takes
            and field.name != "image"
            and f"{{{field.name}}}" not in self.path
        ]

    @property
    def resource(self) -> FieldDescriptor | None:
        """REST gives a response's only message without the wrapper around it."""
        fields = self.method.output_type.fields
        only = len(fields) == 1 and fields[0].message_type and not fields[0].is_repeated
        return fields[0] if only else None

    @property
    def reply(self) -> Descriptor:
        return (self.resource and self.resource.message_type) or self.method.output_type


ROUTES = [
    Route("GET", "/v1/limits", "GetLimits"),
    Route("POST", "/v1/models", "UploadModel", takes=(BYTES,)),
    Route("GET", "/v1/models", "ListModels"),
    Route("GET", "/v1/models/{id}", "GetModel"),
    Route("GET", "/v1/models/{id}/inspection", "InspectModel"),
    Route("DELETE", "/v1/models/{id}", "DeleteModel"),
    Route("POST", "/v1/datasets", "UploadDataset", takes=(ZIP, FORM, JSON)),
    Route("GET", "/v1/datasets", "ListDatasets"),
    Route("GET", "/v1/datasets/{id}", "GetDataset"),
    Route("DELETE", "/v1/datasets/{id}", "DeleteDataset"),
    Route("POST", "/v1/tables", "UploadTable", takes=(BYTES,)),
    Route("GET", "/v1/tables", "ListTables"),
    Route("GET", "/v1/tables/{id}", "GetTable"),
    Route("DELETE", "/v1/tables/{id}", "DeleteTable"),
    Route("POST", "/v1/jobs", "CreateJob", takes=(JSON,)),
    Route("POST", "/v1/class-jobs", "CreateClassJobs", takes=(JSON,)),
    Route("GET", "/v1/jobs", "ListJobs"),
    Route("GET", "/v1/jobs/{id}", "GetJob"),
    Route("DELETE", "/v1/jobs/{id}", "DeleteJob"),
    Route("GET", "/v1/jobs/{id}/events", "WatchJob", gives=EVENTS),
    Route("POST", "/v1/jobs/{id}/cancel", "CancelJob"),
    Route("GET", "/v1/jobs/{id}/artifacts/{name}", "ReadArtifact", gives=BYTES),
    Route("POST", "/v1/jobs/{id}/explain", "ExplainImage", takes=(BYTES,)),
    Route("POST", "/v1/jobs/{id}/why", "ContrastImage", takes=(BYTES,)),
    Route("GET", "/v1/jobs/{id}/clusters", "GetClusters"),
    Route("GET", "/v1/jobs/{id}/concepts", "GetConcepts"),
    Route("GET", "/v1/jobs/{id}/views/{name}", "GetView"),
    Route("POST", "/v1/jobs/{id}/views/image", "ViewImage", takes=(BYTES,)),
    Route("POST", "/v1/jobs/{id}/names", "NameConcepts", takes=(JSON,)),
    Route("POST", "/v1/jobs/{id}/sheet", "CreateSheet", takes=(JSON,)),
    Route("POST", "/v1/ratings", "ScoreRatings", takes=(JSON,)),
]
