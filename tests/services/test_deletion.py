"""Deleting frees what nothing else uses, and nothing more."""

import asyncio
import os
import re
import time
import uuid

import pytest

import corex
from corex import errors
from corex.store import OBJECTS, RESULTS, open_store
from corex.v1 import gateway_pb2 as api
from corex.v1.common_pb2 import Files
from corex.v1.crp_pb2 import FindConceptsResponse
from corex.v1.records_pb2 import DatasetRecord, JobRecord
from corex_services.gateway.jobs import CREATION_SECONDS, Jobs
from corex_services.gateway.sweeping import ORDERS, Sweeper
from corex_services.gateway.uploads import Uploads
from corex_services.jobs.in_process import InProcessEngine
from corex_services.jobs.outcomes import OUTCOMES
from corex_services.shell import logs
from tests import toys
from tests.services import cluster
from tests.services.cluster import TOKEN, until
from tests.test_store import without_timings

JOB = {"target": "red", "sample": 5}
TABLE = b"x,said\n" + b"".join(b"%d,%s\n" % (n, b"hi" if n > 40 else b"lo") for n in range(90))


def stored(store, folder=OBJECTS):
    return {entry.name: entry.size for entry in store.entries(folder) if entry.name != ".check"}


def swept(server, store):
    server.until(lambda: not stored(store, ORDERS))
    return stored(store)


def serve(stack, folder, **settings):
    settings = cluster.settings_for(folder / "store", COREX_GRACE_SECONDS=1) | settings
    server = stack.enter_context(cluster.Corex("serve", settings, folder / "log")).ready()
    return server, stack.enter_context(corex.Client(server.url, TOKEN))


def test_each_deletion_frees_its_own_and_the_last_leaves_nothing(
    stack, minio, temporal, network, few_squares, store_of, tmp_path
):
    server, client = serve(
        stack,
        tmp_path,
        COREX_STORE=f"s3://deletion/{uuid.uuid4().hex}",
        COREX_TEMPORAL_ADDRESS=temporal.address,
        TEMPORAL_NAMESPACE="other",
        **minio.variables,
    )
    store, model = store_of(server), client.upload_model(network()).id
    images, table = client.upload_dataset(few_squares).id, client.upload_table(TABLE).id
    uploaded = stored(store)
    first = client.finish(client.create_job(model, images, **JOB).id).id
    kept = client.finish(client.relearn(first, forbid="c1").id).id
    on_table = client.finish(client.rules(table, predictions="said").id).id
    matrix = {"models": [{"id": model}], "datasets": [{"id": images}], "pairs": [{"target": "red"}]}
    batch = client.finish(client.batch(**matrix, common={"seed": 1, "sample": 5}).id).id
    files = [
        (id, name)
        for id in (kept, on_table, batch, f"{batch}-1")
        for name in client.job(id).artifacts
    ]
    contents, ours = [client.artifact(*file) for file in files], stored(store)
    other_images = client.upload_dataset(toys.draw_squares(tmp_path / "other", 20, seed=1)).id
    other = client.finish(client.create_job(model, other_images, **JOB).id).id
    before = stored(store)

    client.delete_job(other), client.delete_dataset(other_images), client.delete_job(first)
    left = swept(server, store)
    assert uploaded.keys() < left.keys() < ours.keys() < before.keys()
    assert server.metric("corex_freed_bytes_total") >= sum(before.values()) - sum(left.values())
    # A second opinion, which knows nothing of the messages: no kept object names a freed one.
    everything = b"".join(store.read(f"{OBJECTS}/{name}") for name in left)
    named = {own.decode() for own in re.findall(b"\n@([0-9a-f]{64})", everything)}
    assert named & left.keys()
    assert not named & before.keys() - left.keys()

    computed = server.metric("corex_images_total", method="FindConcepts")
    client.delete_job(client.finish(client.create_job(model, images, **JOB).id).id)
    assert server.metric("corex_images_total", method="FindConcepts") == computed

    client.delete_dataset(images), client.delete_model(model), client.delete_table(table)
    assert len(uploaded.keys() & swept(server, store).keys()) == 1  # the model, for the kept job
    assert [client.artifact(*file) for file in files] == contents
    assert client.why(kept, "red/1.png").model
    assert "<img" in client.view(kept, concept="c0").html
    for follow_up in (
        client.ablate(kept, controls=1),
        client.verify(kept),
        client.relearn(kept, mask="c2"),
    ):
        client.finish(follow_up.id)

    for job in [job for job in client.jobs() if not job.batch]:
        client.delete_job(job.id)
    assert swept(server, store) == stored(store, RESULTS) == stored(store, OUTCOMES) == {}


def test_a_running_job_keeps_what_it_took_over_from_a_deleted_one(
    stack, slim_python, network, few_squares, store_of, tmp_path
):
    settings = cluster.settings_for(tmp_path / "store")
    late = cluster.Corex("verbalization", settings, tmp_path / "late", python=slim_python)
    server, client = serve(
        stack, tmp_path, COREX_VERBALIZATION_ADDRESS=stack.enter_context(late).target
    )
    store, model = store_of(server), client.upload_model(network()).id
    images = client.upload_dataset(few_squares).id
    first = client.create_job(model, images, **JOB).id
    expected = without_timings(client.wait(first))
    late.kill()
    second = client.create_job(model, images, **JOB).id
    next(job for job in client.watch(second) if job.progress.problem)
    before = stored(store)
    client.delete_job(first), client.delete_dataset(images), client.delete_model(model)
    # Another gateway takes up the sweep, and the job.
    server.kill(), server.start()
    server.until(lambda: server.records(method="ScoreAblation", job_id=second))
    with pytest.raises(AssertionError, match="never happened"):
        until(lambda: stored(store) != before, seconds=5)
    late.start()
    run = client.wait(second)
    assert without_timings(run) == expected
    assert swept(server, store).keys() < before.keys()
    assert server.metric("corex_images_total") == 0
    run.save(tmp_path / "run")


class Interrupted(Sweeper):
    """Something happens in each of its two waits."""

    def __init__(self, store, first=lambda: None, second=lambda: None):
        uploads = Uploads(store, None, api.Limits(upload_bytes=10_000), 1)
        super().__init__(Jobs(uploads, InProcessEngine(None, store), asyncio.Event()))
        self.events = [first, second]

    async def _outwait(self):
        self.events.pop(0)()


@pytest.fixture
def aged(store):
    """Puts an object that nothing uses."""

    def put(data):
        artifact = open_store().put(data)
        os.utime(store / OBJECTS / artifact.digest, (0, 0))
        return artifact

    return put


def remember(store, artifact):
    response = FindConceptsResponse(concepts=artifact).SerializeToString()
    store.write_sealed(f"{RESULTS}/find_concepts-1-{artifact.digest}", response)


def test_what_comes_into_use_during_a_sweep_stays(aged):
    store = open_store()
    unused, renewed, recallable = map(aged, (b"unused", b"renewed", b"recallable"))
    remember(store, unused)

    def late():
        assert list(stored(store, RESULTS)) == [f"find_concepts-1-{recallable.digest}"]
        assert store.has(unused)  # a job may have recalled it just now
        store.put(b"renewed"), store.put(b"new")

    asyncio.run(Interrupted(store, lambda: remember(store, recallable), late).sweep())
    assert set(stored(store)) == {renewed.digest, recallable.digest, store.put(b"new").digest}


def test_a_sweep_leaves_other_files_alone(aged):
    store, keys = open_store(), ["objects/chair.obj", "results/2026/accuracy.csv", "imports/a.png"]
    for key in keys:
        store.write(key, b"mine")
    assert asyncio.run(Interrupted(store, lambda: aged(b"new")).sweep()) == 0
    assert asyncio.run(Interrupted(store).sweep()) == len(b"new")
    assert all(map(store.exists, keys))


def test_nothing_is_freed_while_a_record_is_damaged():
    async def pieces():
        yield api.UploadTableRequest(chunk=TABLE)

    store = open_store()
    sweeper = Interrupted(store)
    with logs.fields(user="ci"):
        asyncio.run(sweeper.jobs.uploads.upload_table(pieces()))
    (name,) = stored(store, "records/tables")
    store.write(f"records/tables/{name}", b"")
    with pytest.raises(errors.MissingArtifactError, match=f"records/tables/{name} is damaged"):
        asyncio.run(sweeper.sweep())
    assert list(stored(store).values()) == [len(TABLE)]


def test_nothing_is_freed_while_the_list_of_a_data_sets_files_is_lost():
    store = open_store()
    sweeper, pack = Interrupted(store), store.put(b"images")
    files = store.put_message(Files(shards=[{"packs": [pack]}]))
    asyncio.run(sweeper.jobs.uploads.datasets.add(DatasetRecord(info={"id": "d"}, files=files)))
    store.write(f"{OBJECTS}/{files.digest}", b"damaged")
    with pytest.raises(errors.MissingArtifactError, match="until the dataset d is restored"):
        asyncio.run(sweeper.sweep())
    assert store.has(pack)


@pytest.mark.parametrize(
    ("age", "state"), [(0, api.JOB_STATE_QUEUED), (2 * CREATION_SECONDS, api.JOB_STATE_CANCELLED)]
)
def test_a_run_whose_batch_was_never_recorded_does_not_wait_for_ever(age, state):
    info = {"id": "b-1", "batch": "b", "create_time": {"seconds": int(time.time() - age)}}
    run = JobRecord(info=info, uid="1" * 32, batch_uid="2" * 32)
    assert asyncio.run(Interrupted(open_store()).jobs.info(run)).state == state
