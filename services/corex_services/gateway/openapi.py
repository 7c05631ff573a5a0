"""The OpenAPI document's parts, from the messages and the comments in protos/."""

import re
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from corex_services.gateway.routes import BYTES, EVENTS, FORM, JSON, ZIP, Route

Schema = dict[str, Any]
_BINARY = {"type": "string", "format": "binary"}
_SCALARS: dict[int, Schema] = {
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "format": "byte"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    FieldDescriptor.TYPE_UINT64: {"type": "string", "format": "uint64"},
}
# The fields of descriptor.proto that lead to what can have a comment.
_NESTED = ("message_type", "nested_type", "field", "service", "method")


class Description:
    def __init__(self) -> None:
        contract = files("corex.v1").joinpath("contract.binpb").read_bytes()
        self._comments = _comments(FileDescriptorSet.FromString(contract))
        self.schemas: dict[str, Schema] = {}

    def operation(self, route: Route) -> Schema:
        error = _object(
            error=self._reference(route.method.input_type.file.message_types_by_name["Failure"])
        )
        operation: Schema = {
            "description": self._comments[route.method.full_name],
            "security": [{"token": []}],
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
                for name in re.findall(r"{(\w+)}", route.path)
            ]
            + [{"name": f.name, "in": "query", "schema": self._field(f)} for f in route.query],
            "responses": {
                "200": {"description": "Done.", "content": self._reply(route)},
                "default": {"description": "An error.", "content": {JSON: {"schema": error}}},
            },
        }
        if route.takes:
            content = {kind: {"schema": self._body(route, kind)} for kind in route.takes}
            operation["requestBody"] = {
                "required": route.rpc != "ContrastImage",
                "content": content,
            }
        return operation

    def _reply(self, route: Route) -> Schema:
        if route.gives == EVENTS:
            data = f"JSON: for 'job' a {route.reply.name}, and for 'error' a Failure."
            event = {"type": "string", "enum": ["job", "error"]}
            schema = _object(event=event, data={"type": "string", "description": data})
            return {EVENTS: {"schema": schema}}
        if route.gives == BYTES:
            return {"*/*": {}}  # a file has the type of its suffix
        return {JSON: {"schema": self._reference(route.reply)}}

    def _body(self, route: Route, kind: str) -> Schema:
        if kind in (BYTES, ZIP):
            return _BINARY
        if kind == FORM:
            reports = {"type": "string", "description": "A SkippedImage as JSON."}
            path = {"type": "string", "description": "Of the next file, in place of its filename."}
            return _object(
                files=_array(_BINARY), path=_array(path), zip=_BINARY, skipped=_array(reports)
            )
        return self._reference(route.method.input_type)

    def _reference(self, message: Descriptor) -> Schema:
        if message.full_name == "google.protobuf.Timestamp":
            return {"type": "string", "format": "date-time"}
        if message.name not in self.schemas:
            self.schemas[message.name] = {}  # for now, since a message may hold its own kind
            schema = _object(**{field.name: self._field(field) for field in message.fields})
            self.schemas[message.name] = self._commented(schema, message.full_name)
        return {"$ref": f"#/components/schemas/{message.name}"}

    def _field(self, field: FieldDescriptor) -> Schema:
        if field.message_type:
            schema = self._reference(field.message_type)
        elif field.enum_type:
            schema = {"type": "string", "enum": list(field.enum_type.values_by_name)}
        else:
            schema = _SCALARS[field.type]
        return self._commented(_array(schema) if field.is_repeated else schema, field.full_name)

    def _commented(self, schema: Schema, name: str) -> Schema:
        return schema | {"description": self._comments[name]} if name in self._comments else schema


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _comments(contract: FileDescriptorSet) -> dict[str, str]:
    """By full name. A location's path alternates between a field's number and an index into it."""
    comments = {}
    for file in contract.file:
        for location in file.source_code_info.location:
            element: Any = file
            names = [file.package]
            for number, index in zip(location.path[::2], location.path[1::2], strict=False):
                field = element.DESCRIPTOR.fields_by_number[number].name
                if field not in _NESTED:
                    break
                element = getattr(element, field)[index]
                names.append(element.name)
            else:
                if location.leading_comments:
                    comments[".".join(names)] = " ".join(location.leading_comments.split())
    return comments
