"""From a request for work on tables to its order."""

from collections.abc import Awaitable, Callable

from corex.errors import InputError
from corex.table_settings import check_method, distinct_names, methods_of, split_of
from corex.v1.gateway_pb2 import CreateJobRequest, TableChoice
from corex.v1.job_pb2 import ComparisonOrder, Order, Study
from corex.v1.tables_pb2 import ExtractRequest, TableSource
from corex_services.gateway.limits import check_limit
from corex_services.gateway.uploads import Uploads

MAX_SUBJECTS = 50  # more studies would not fit one of Temporal's payloads


async def table_order(
    request: CreateJobRequest, uploads: Uploads, study: Callable[[str], Awaitable[Study]]
) -> Order:
    if request.HasField("rules"):
        wishes = request.rules
        limit = wishes.max_literals if wishes.HasField("max_literals") else None
        check_method(wishes.method or "native", limit, bool(wishes.source.model))
        _, source = await _source(wishes.source, uploads)
        return Order(
            extraction=ExtractRequest(source=source, method=wishes.method, max_literals=limit)
        )

    choices, jobs = request.compare.tables, request.compare.jobs
    order = ComparisonOrder(methods=methods_of(request.compare.methods))
    check_limit(len(choices) + len(jobs), MAX_SUBJECTS, "tables and jobs in one comparison")
    if not (choices or jobs) or len(order.methods) + bool(jobs) < 2:
        raise InputError(
            "There is nothing to compare. Give tables or jobs, and two methods or more."
        )
    for choice in choices:
        for method in order.methods:
            check_method(method, None, bool(choice.model))
        name, source = await _source(choice, uploads)
        order.subjects.add(name=name, table=source)
    for job in jobs:
        order.subjects.add(name=job, study=await study(job))
    for own, name in zip(
        order.subjects, distinct_names(x.name for x in order.subjects), strict=True
    ):
        own.name = name
    return Order(comparison=order)


async def _source(choice: TableChoice, uploads: Uploads) -> tuple[str, TableSource]:
    options = choice.options
    if bool(choice.model) == bool(options.predictions):
        raise InputError("Give either a model, or the option predictions.")
    split_of(options)  # a wrong one starts no job
    table = await uploads.tables.get(choice.table)
    source = TableSource(file=table.file, options=options)
    if choice.model:
        if not (record := await uploads.models.get(choice.model)).info.columns:
            raise InputError(f"The model {choice.model} is a CNN. Give an MLP for tables.")
        source.model.CopyFrom(record.model.network)
    return table.info.name, source
