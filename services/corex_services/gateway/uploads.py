"""Models, data sets and tables."""

import asyncio
import logging
import shutil
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path

from corex import stages
from corex.errors import InputError
from corex.images.files import store_files
from corex.store import Store, digest
from corex.tabular.mlp import Mlp, is_mlp
from corex.tabular.reading import MAX_BYTES
from corex.v1 import gateway_pb2 as api
from corex.v1.common_pb2 import Artifact, ModelSpec
from corex.v1.crp_pb2 import InspectRequest
from corex.v1.inference_pb2 import ImportModelRequest, ImportModelResponse
from corex.v1.records_pb2 import DatasetRecord, ModelRecord, TableRecord
from corex_services.gateway.catalog import Catalog
from corex_services.gateway.limits import check_limit, checked_name, unhurried
from corex_services.gateway.spool import Spool
from corex_services.shell import logs
from corex_services.shell.slots import Slots
from corex_services.stages.caller import Caller

SKIPPED_SHOWN = 20
log = logging.getLogger(__name__)

type Piece = api.UploadModelRequest | api.UploadDatasetRequest | api.UploadTableRequest


class Uploads:
    """Each public method that takes a request is the RPC of its name."""

    def __init__(self, store: Store, caller: Caller, limits: api.Limits, at_once: int) -> None:
        self.store, self.caller, self.limits = store, caller, limits
        self.models, self.datasets = Catalog(store, ModelRecord), Catalog(store, DatasetRecord)
        self.tables = Catalog(store, TableRecord)
        self._slots = Slots("uploads", at_once)

    async def get_limits(self, request: api.GetLimitsRequest) -> api.GetLimitsResponse:
        return api.GetLimitsResponse(limits=self.limits)

    async def upload_model(
        self, pieces: AsyncIterable[api.UploadModelRequest]
    ) -> api.UploadModelResponse:
        name, spec = "", ModelSpec()
        with self._scratch() as folder:
            with (folder / "weights").open("wb") as stream:
                async for piece in self._limited(pieces):
                    name = checked_name(piece.name) or name
                    if piece.HasField("spec"):
                        spec = piece.spec
                    await asyncio.to_thread(stream.write, piece.chunk)
            weights, mlp = await asyncio.to_thread(self._store_weights, folder / "weights")
            info = api.ModelInfo(name=name or spec.architecture or "model")
            if mlp:
                model = ImportModelResponse(network=weights)
                info.MergeFrom(
                    api.ModelInfo(classes=mlp.names, columns=[x.name for x in mlp.columns])
                )
            else:
                request = ImportModelRequest(weights=weights, spec=spec)
                model = await self.caller.call(stages.IMPORT_MODEL, request, urgent=True)
                info.preprocessing.CopyFrom(model.preprocessing)
                info.logit_count = model.logit_count
                info.classes.extend(names.names[0] for names in model.labels)
        record = await _added(self.models, ModelRecord(info=info, model=model), model.network)
        return api.UploadModelResponse(model=record.info)

    async def get_model(self, request: api.GetModelRequest) -> api.GetModelResponse:
        return api.GetModelResponse(model=(await self.models.get(request.id)).info)

    async def inspect_model(self, request: api.InspectModelRequest) -> api.InspectModelResponse:
        network = (await self.image_model(request.id)).model.network
        question = InspectRequest(network=network, composite=checked_name(request.composite))
        answer = await self.caller.call(stages.INSPECT, question, urgent=True)
        return api.InspectModelResponse(inspection=answer.inspection)

    async def list_models(self, request: api.ListModelsRequest) -> api.ListModelsResponse:
        records, token = await self.models.page(request.page_size, request.page_token)
        return api.ListModelsResponse(models=[r.info for r in records], next_page_token=token)

    async def delete_model(self, request: api.DeleteModelRequest) -> api.DeleteModelResponse:
        await _delete(self.models, request.id)
        return api.DeleteModelResponse()

    async def upload_dataset(
        self, pieces: AsyncIterable[api.UploadDatasetRequest]
    ) -> api.UploadDatasetResponse:
        name = ""
        with self._scratch() as folder:
            spool = Spool(folder, self.limits, self.store)
            async for piece in self._limited(pieces):
                name = checked_name(piece.name) or name
                await asyncio.to_thread(spool.take, piece)
            listing = await asyncio.to_thread(spool.finish)
            files = await asyncio.to_thread(store_files, listing, self.store)
        artifact = await asyncio.to_thread(self.store.put_message, files)
        info = api.DatasetInfo(
            name=name,
            image_count=len(listing.files),
            skipped_count=len(listing.skipped),
            skipped=listing.skipped[:SKIPPED_SHOWN],
        )
        record = await _added(self.datasets, DatasetRecord(info=info, files=artifact), artifact)
        return api.UploadDatasetResponse(dataset=record.info)

    async def get_dataset(self, request: api.GetDatasetRequest) -> api.GetDatasetResponse:
        return api.GetDatasetResponse(dataset=(await self.datasets.get(request.id)).info)

    async def list_datasets(self, request: api.ListDatasetsRequest) -> api.ListDatasetsResponse:
        records, token = await self.datasets.page(request.page_size, request.page_token)
        return api.ListDatasetsResponse(datasets=[r.info for r in records], next_page_token=token)

    async def delete_dataset(self, request: api.DeleteDatasetRequest) -> api.DeleteDatasetResponse:
        await _delete(self.datasets, request.id)
        return api.DeleteDatasetResponse()

    async def upload_table(
        self, pieces: AsyncIterable[api.UploadTableRequest]
    ) -> api.UploadTableResponse:
        name, data = "", bytearray()
        with self._slots.take():
            async for piece in self._limited(pieces):
                name = checked_name(piece.name) or name
                data += piece.chunk
                check_limit(len(data), MAX_BYTES, "bytes in one table")
            if not data:
                raise InputError("The upload is empty. Send a CSV or Parquet file.")
            file = await asyncio.to_thread(self.store.put, bytes(data))
        record = TableRecord(info=api.TableInfo(name=name or "table", bytes=len(data)), file=file)
        return api.UploadTableResponse(table=(await _added(self.tables, record, file)).info)

    async def get_table(self, request: api.GetTableRequest) -> api.GetTableResponse:
        return api.GetTableResponse(table=(await self.tables.get(request.id)).info)

    async def list_tables(self, request: api.ListTablesRequest) -> api.ListTablesResponse:
        records, token = await self.tables.page(request.page_size, request.page_token)
        return api.ListTablesResponse(tables=[r.info for r in records], next_page_token=token)

    async def delete_table(self, request: api.DeleteTableRequest) -> api.DeleteTableResponse:
        await _delete(self.tables, request.id)
        return api.DeleteTableResponse()

    async def image_model(self, id: str) -> ModelRecord:
        if (record := await self.models.get(id)).info.columns:
            raise InputError(f"The model {id} is an MLP for tables. Give a CNN.")
        return record

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        with self._slots.take():
            folder = tempfile.mkdtemp(prefix="corex-upload-")
            try:
                yield Path(folder)
            finally:
                asyncio.get_running_loop().run_in_executor(None, shutil.rmtree, folder, True)

    async def _limited[Own: Piece](self, pieces: AsyncIterable[Own]) -> AsyncIterator[Own]:
        total = 0
        async for piece in unhurried(pieces):
            total += _content_bytes(piece)
            check_limit(total, self.limits.upload_bytes, "bytes in one upload")
            yield piece

    def _store_weights(self, file: Path) -> tuple[Artifact, Mlp | None]:
        with file.open("rb") as stream:
            start, size = stream.read(9), file.stat().st_size
        if start[8:] != b"{":  # after the length of its header, which is JSON
            raise InputError(
                f"The upload of {size:,} bytes is no file of safetensors, and a server never "
                "unpickles. Save the weights with safetensors.torch.save_model and send the file "
                "unchanged (curl --data-binary @FILE), or use `corex explain --server`."
            )
        data = file.read_bytes()
        mlp = Mlp.from_bytes(data) if is_mlp(data) else None
        return self.store.put(data), mlp


def _content_bytes(piece: Piece) -> int:
    """Without the message around them, so that a file of the limit's very size is taken."""
    if isinstance(piece, api.UploadDatasetRequest):
        return len(piece.zip) + len(piece.file.chunk)
    return len(piece.chunk)


async def _added[Record: (ModelRecord, DatasetRecord, TableRecord)](
    catalog: Catalog[Record], record: Record, content: Artifact
) -> Record:
    """Its id follows from its content and name, which makes a second try harmless."""
    info = record.info
    info.id = digest(f"{content.digest}{info.name}".encode())[:32]
    if earlier := await catalog.find(info.id):
        return earlier
    info.creator = logs.current()["user"]
    info.create_time.GetCurrentTime()
    await catalog.add(record)
    log.info("%s created", catalog.noun, extra={f"{catalog.noun}_id": info.id})
    return record


async def _delete[Record: (ModelRecord, DatasetRecord, TableRecord)](
    catalog: Catalog[Record], id: str
) -> None:
    await catalog.remove(await catalog.get(id))
    log.info("%s deleted", catalog.noun, extra={f"{catalog.noun}_id": id})
