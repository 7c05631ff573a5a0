"""A client for the gateway's REST API. It needs no torch."""

import itertools
import json
import os
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx2
from google.protobuf import json_format
from google.protobuf.message import Message

from corex.errors import (
    BusyError,
    CorexError,
    InputError,
    LimitError,
    StoppedError,
    TokenError,
    UnavailableError,
    error_for,
    summary,
)
from corex.images.folder import Listing, list_images
from corex.output import RUN
from corex.paths import PathLike, printable
from corex.progress import Progress
from corex.runs import Run
from corex.settings import explain_options
from corex.store import NETWORK_FILE
from corex.tls import Tls
from corex.v1 import gateway_pb2 as api

Reply = TypeVar("Reply", bound=Message)
_UNFINISHED = (api.JOB_STATE_QUEUED, api.JOB_STATE_RUNNING)


class Client:
    """Returns the messages of protos/corex/v1/gateway.proto, and raises the server's errors.

    Every call is safe to repeat, so one that finds the server busy or gone is tried again for
    `patience` seconds.
    """

    def __init__(self, url: str, token: str | None = None, *, patience: float = 120) -> None:
        token = (token or os.environ.get("COREX_TOKEN", "")).strip()
        if not (token and token.isascii() and token.isprintable()):
            raise TokenError("A server needs a token. Set COREX_TOKEN to the one that it gave you.")
        try:
            if not (httpx2.URL(url).scheme in ("http", "https") and httpx2.URL(url).host):
                raise httpx2.InvalidURL(url)
        except httpx2.InvalidURL as error:
            raise InputError(f"The server {url!r} is no URL. Give http://HOST:PORT.") from error
        self.url, self.patience, self._reached = url, patience, False
        self._http = httpx2.Client(
            base_url=f"{url.rstrip('/')}/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx2.Timeout(3600, connect=10),
            verify=Tls.from_environment().http_client(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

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
        """Safetensors for an `architecture`, or else the folder of a run or of `fit_head`."""
        if not isinstance(weights, bytes):
            path = Path(weights)
            name = name or architecture or printable(path.resolve().name)
            weights = _read(path / NETWORK_FILE if path.is_dir() else path)
        self._check_size(len(weights))
        spec = {"architecture": architecture, "size": size, "resize": resize}
        params = spec | {"name": name, "mean": mean, "std": std}
        given = {key: value for key, value in params.items() if value is not None}
        return self._ask(api.ModelInfo, "POST", "models", params=given, content=weights)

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

    def model(self, id: str) -> api.ModelInfo:
        return self._ask(api.ModelInfo, "GET", _path("models", id))

    def dataset(self, id: str) -> api.DatasetInfo:
        return self._ask(api.DatasetInfo, "GET", _path("datasets", id))

    def job(self, id: str) -> api.JobInfo:
        return self._ask(api.JobInfo, "GET", _path("jobs", id))

    def models(self) -> Iterator[api.ModelInfo]:
        return self._listed(api.ListModelsResponse, "models")

    def datasets(self) -> Iterator[api.DatasetInfo]:
        return self._listed(api.ListDatasetsResponse, "datasets")

    def jobs(self) -> Iterator[api.JobInfo]:
        return self._listed(api.ListJobsResponse, "jobs")

    def delete_model(self, id: str) -> None:
        self._send("DELETE", _path("models", id))

    def delete_dataset(self, id: str) -> None:
        self._send("DELETE", _path("datasets", id))

    def delete_job(self, id: str) -> None:
        self._send("DELETE", _path("jobs", id))

    def create_job(
        self,
        model: str,
        dataset: str,
        *,
        target: str | int,
        contrast: str | int | None = None,
        holdout_dataset: str | None = None,
        request_id: str | None = None,
        **settings: Any,
    ) -> api.JobInfo:
        """`model` and `dataset` are ids, and `settings` the fields of `Settings`."""
        request = api.CreateJobRequest(
            request_id=request_id or uuid.uuid4().hex,
            model=model,
            dataset=dataset,
            target=str(target),
            contrast="" if contrast is None else str(contrast),
            holdout_dataset=holdout_dataset,
            options=explain_options(settings),
        )
        return self._ask(api.JobInfo, "POST", "jobs", json=json_format.MessageToDict(request))

    def cancel_job(self, id: str) -> api.JobInfo:
        return self._ask(api.JobInfo, "POST", _path("jobs", id, "cancel"))

    def watch(self, id: str) -> Iterator[api.JobInfo]:
        """The job as it changes, until it has ended. This outlasts a restart of the server."""
        while True:
            events = self._send("GET", _path("jobs", id, "events"), stream=True, timeout=60)
            with closing(events), suppress(httpx2.TransportError):
                for before, line in itertools.pairwise(events.iter_lines()):
                    if before == "event: job":
                        job = _parsed(api.JobInfo, line.removeprefix("data: "))
                        yield job
                        if job.state not in _UNFINISHED:
                            return
            time.sleep(0.5)

    def wait(self, id: str, progress: bool = False) -> Run:
        """The run, once the job has succeeded. If it has not, its error is raised."""
        Progress(progress).follow(job.progress for job in self.watch(id))
        job = self.job(id)
        if job.state == api.JOB_STATE_CANCELLED:
            raise StoppedError(f"The job {id} was cancelled.")
        if job.state != api.JOB_STATE_SUCCEEDED:
            raise error_for(job.error.reason, job.error.message)
        # With a client of its own, since the run may be saved after this one has closed.
        url, token = self.url, self._http.headers["Authorization"].removeprefix("Bearer ")

        def network_bytes() -> bytes:
            with Client(url, token) as client:
                return client.artifact(id, NETWORK_FILE)

        return Run(
            json.loads(self.artifact(id, RUN.index)),
            self.artifact(id, "theory.pl").decode(),
            self.artifact(id, "report.html").decode(),
            network_bytes,
        )

    def artifact(self, id: str, name: str) -> bytes:
        return self._send("GET", _path("jobs", id, "artifacts", name)).content

    def explain_image(self, id: str, image: PathLike | bytes) -> api.ExplainImageResponse:
        content = image if isinstance(image, bytes) else _read(Path(image))
        path = _path("jobs", id, "explain")
        return self._ask(api.ExplainImageResponse, "POST", path, content=content)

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

    def _listed(self, kind: type[Message], collection: str) -> Iterator[Any]:
        token = ""
        while True:
            page: Any = self._ask(kind, "GET", collection, params={"page_token": token})
            yield from getattr(page, collection)
            if not (token := page.next_page_token):
                return

    def _ask(self, kind: type[Reply], method: str, path: str, **request: Any) -> Reply:
        return _parsed(kind, self._send(method, path, **request).text)

    def _send(self, method: str, path: str, stream: bool = False, **more: Any) -> httpx2.Response:
        deadline, pause = time.monotonic() + self.patience, 0.1
        while True:
            try:
                return self._send_once(self._http.build_request(method, path, **more), stream)
            except (BusyError, UnavailableError):
                # A server that has never answered is more likely a wrong URL.
                if not self._reached or time.monotonic() > deadline:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, 2)

    def _send_once(self, request: httpx2.Request, stream: bool) -> httpx2.Response:
        try:
            response = self._http.send(request, stream=stream)
            self._reached = True
            if response.is_success:
                return response
            response.read()
        except httpx2.TransportError as error:
            raise UnavailableError(
                f"The server {self.url} cannot be reached ({summary(error)}). Check the URL. If it "
                "serves TLS, use https, with COREX_TLS_CA and perhaps COREX_TLS_CERT and _KEY."
            ) from error
        try:
            failure = api.Failure(**response.json()["error"])
        except (ValueError, LookupError, TypeError) as error:
            kind = UnavailableError if response.status_code in (502, 503, 504) else CorexError
            raise kind(
                f"{self.url} answered {response.status_code}, and not as a CoReX gateway does. "
                "Check the URL."
            ) from error
        raise error_for(failure.reason, failure.message)


def _path(*parts: str) -> str:
    if not all(part.strip(".") for part in parts):
        raise InputError(f"{'/'.join(parts)!r} names nothing. Give an id that the server gave.")
    return "/".join(quote(part, safe="") for part in parts)


def _parsed(kind: type[Reply], text: str) -> Reply:
    try:
        return json_format.Parse(text, kind(), ignore_unknown_fields=True)
    except json_format.ParseError as error:
        raise CorexError("The server's answer is not a CoReX gateway's. Check the URL.") from error


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Check the path.") from error
