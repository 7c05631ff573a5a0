"""The half of the client that is for models, data sets and tables."""

import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from corex.connection import Connection, route
from corex.errors import LimitError
from corex.images.folder import Listing, list_images
from corex.output import TABLE_MODEL
from corex.paths import PathLike, printable, read_file
from corex.store import NETWORK_FILE
from corex.v1 import gateway_pb2 as api
from corex.v1.crp_pb2 import Inspection


class Uploads(Connection):
    def limits(self) -> api.Limits:
        return self._ask(api.Limits, "GET", "limits")

    def upload_model(
        self,
        weights: PathLike | bytes,
        architecture: str | None = None,
        *,
        name: str | None = None,
        size: int | Sequence[int] | None = None,
        resize: str | None = None,
        mean: float | Sequence[float] | None = None,
        std: float | Sequence[float] | None = None,
    ) -> api.ModelInfo:
        """Safetensors for an `architecture`, or else the folder of a run or of a fitted model."""
        if not isinstance(weights, bytes):
            path = Path(weights)
            name = name or architecture or printable(path.resolve().name)
            inside = (path / own for own in TABLE_MODEL.others if (path / own).exists())
            weights = read_file(next(inside, path / NETWORK_FILE) if path.is_dir() else path)
        self._check_size(len(weights))
        spec = {"architecture": architecture, "size": size, "resize": resize}
        params = spec | {"name": name, "mean": mean, "std": std}
        given = {key: value for key, value in params.items() if value is not None}
        return self._ask(api.ModelInfo, "POST", "models", params=given, content=weights)

    def model(self, id: str) -> api.ModelInfo:
        return self._ask(api.ModelInfo, "GET", route("models", id))

    def inspect(self, id: str, *, composite: str = "") -> Inspection:
        path = route("models", id, "inspection")
        return self._ask(Inspection, "GET", path, params={"composite": composite})

    def models(self) -> Iterator[api.ModelInfo]:
        return self._listed(api.ListModelsResponse, "models")

    def delete_model(self, id: str) -> None:
        self._send("DELETE", route("models", id))

    def upload_dataset(self, images: PathLike | Listing, name: str = "") -> api.DatasetInfo:
        """A folder or a zip. Of a folder, only the pictures leave this machine."""
        if not isinstance(images, Listing) and zipfile.is_zipfile(images):
            return self._upload_zip(Path(images), [], name)
        listing = images if isinstance(images, Listing) else list_images(images)
        self._check_size(sum(file.location.stat().st_size for file in listing.files))
        with tempfile.TemporaryDirectory() as folder:
            with zipfile.ZipFile(Path(folder, "images.zip"), "w") as archive:
                for file in listing.files:
                    archive.writestr(f"images/{file.path}", file.read())
            return self._upload_zip(Path(folder, "images.zip"), listing.skipped, name)

    def import_dataset(self, prefix: str, name: str = "") -> api.DatasetInfo:
        """Images that lie in the server's store already, below imports/."""
        return self._ask(api.DatasetInfo, "POST", "datasets", json={"prefix": prefix, "name": name})

    def dataset(self, id: str) -> api.DatasetInfo:
        return self._ask(api.DatasetInfo, "GET", route("datasets", id))

    def datasets(self) -> Iterator[api.DatasetInfo]:
        return self._listed(api.ListDatasetsResponse, "datasets")

    def delete_dataset(self, id: str) -> None:
        self._send("DELETE", route("datasets", id))

    def upload_table(self, table: PathLike | bytes, name: str = "") -> api.TableInfo:
        name = name or ("" if isinstance(table, bytes) else printable(Path(table).name))
        self._check_size(len(content := content_of(table)))
        return self._ask(api.TableInfo, "POST", "tables", params={"name": name}, content=content)

    def tables(self) -> Iterator[api.TableInfo]:
        return self._listed(api.ListTablesResponse, "tables")

    def delete_table(self, id: str) -> None:
        self._send("DELETE", route("tables", id))

    def _upload_zip(self, file: Path, skipped: Sequence[Message], name: str) -> api.DatasetInfo:
        self._check_size(file.stat().st_size)
        with file.open("rb") as stream:
            parts: list[tuple[str, Any]] = [("zip", ("images.zip", stream))]
            parts += [("skipped", (None, json_format.MessageToJson(one))) for one in skipped]
            return self._ask(
                api.DatasetInfo, "POST", "datasets", params={"name": name}, files=parts
            )

    def _check_size(self, size: int) -> None:
        """The server would say so too, but this client reads no answer until it has sent all."""
        if size > (limit := self.limits().upload_bytes):
            raise LimitError(
                f"The upload has {size:,} bytes, and the server takes {limit:,}. Send less."
            )


def content_of(file: PathLike | bytes) -> bytes:
    return file if isinstance(file, bytes) else read_file(file)
