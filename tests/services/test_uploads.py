"""Models and data sets, as people send them and as they should not."""

import io
import pickle
import socket
import threading
import zipfile

import psutil
import pytest
import safetensors.torch
import torch
import torchvision

import corex
from corex import errors
from corex.models.loading import ModelOptions, load_network
from corex.store import digest
from corex.v1.common_pb2 import Files, Manifest
from corex.v1.records_pb2 import DatasetRecord
from tests import toys
from tests.services.calls import Stub, refused
from tests.services.cluster import TOKEN, until

ZIP = {"content-type": "application/zip"}


@pytest.fixture
def gateway(served):
    return served


@pytest.fixture
def pictures(squares):
    return {
        "red/猫.png": (squares / "red/1.png").read_bytes(),
        "plain/0.png": (squares / "plain/0.png").read_bytes(),
    }


@pytest.fixture
def paths_in(gateway, store_of):
    def paths(id):
        store = store_of(gateway)
        record = DatasetRecord.FromString(store.read(f"records/datasets/{digest(id.encode())}"))
        manifest = store.get_message(store.get_message(record.files, Files).manifest, Manifest)
        return [file.path for file in manifest.files]

    return paths


def zipped(files, method=zipfile.ZIP_DEFLATED, system=3):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.compress_type = system, method
            archive.writestr(entry, content)
    return stream.getvalue()


def error_of(answer):
    return answer.status_code, answer.json()["error"]["message"]


def test_every_way_to_send_a_folder_gives_one_data_set(
    http, client, gateway, pictures, paths_in, store_of, tmp_path
):
    litter = {
        "red/.DS_Store": b"x",
        "__MACOSX/red/._1.png": b"x",
        "red/Thumbs.db": b"x",
        "red/": b"",
    }
    inside = {f"photos/{path}": content for path, content in pictures.items()}
    placeholder = {path.replace("猫", "@@@"): content for path, content in inside.items()}
    zips = [
        zipped(pictures | litter),
        zipped({f"./{path}": content for path, content in pictures.items()}, zipfile.ZIP_STORED),
        zipped(
            inside
            | {
                "README.txt": b"text",
                "photos/": b"",
                "photos/labels.csv": b"a,b",
                "__MACOSX/._photos": b"",
            }
        ),
        zipped({path.replace("/", "\\"): content for path, content in inside.items()}, system=0),
        zipped({path.replace("/", "\\"): content for path, content in inside.items()}),
        zipped(placeholder).replace(b"@@@", "猫".encode()),  # as macOS writes it: without the flag
    ]
    ids = [http.post("/v1/datasets", content=data, headers=ZIP).json()["id"] for data in zips]
    for parts in ([("files", item) for item in pictures.items()], {"zip": zips[0]}):
        ids.append(http.post("/v1/datasets", files=parts).json()["id"])
    pieces = []
    for path, content in pictures.items():
        pieces += [{"file": {"path": path, "chunk": content[:9]}}, {"file": {"chunk": content[9:]}}]
        store_of(gateway).write(f"imports/photos/{path}", content)
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_bytes(content)
    (tmp_path / "all.zip").write_bytes(zips[2])
    ids.append(Stub(gateway)("UploadDataset", pieces).dataset.id)
    ids.append(client.import_dataset("imports/photos/").id)
    ids += [client.upload_dataset(path).id for path in (tmp_path, tmp_path / "all.zip")]
    assert ids == [ids[0]] * 12
    assert paths_in(ids[0]) == sorted(pictures)
    assert [dataset.id for dataset in client.datasets()].count(ids[0]) == 1
    assert len(gateway.records(message="dataset created", dataset_id=ids[0], user="ci")) == 1
    client.delete_dataset(ids[0])
    with pytest.raises(errors.NotFoundError):
        client.dataset(ids[0])


def test_a_prefix_in_minio_is_imported(deployment, store_of, pictures):
    for path, content in (pictures | {"red/bad.jpg": b"text"}).items():
        store_of(deployment.gateway).write(f"imports/some photos/{path}", content)
    dataset = corex.Client(deployment.gateway.url, TOKEN).import_dataset("imports/some photos")
    assert (dataset.image_count, [file.path for file in dataset.skipped]) == (2, ["red/bad.jpg"])


@pytest.mark.parametrize(
    "path", ["../a.png", "red/../../a.png", "{}/a.png", "C:/a.png", "..\\a.png"]
)
def test_a_path_cannot_leave_its_data_set(path, http, gateway, pictures, tmp_path):
    path, content = path.format(tmp_path), pictures["plain/0.png"]
    status, message = error_of(http.post("/v1/datasets", content=zipped({path: content}, system=0)))
    assert (status, "does not lie inside" in message) == (400, True)
    with refused("INVALID_ARGUMENT", "does not lie inside"):
        Stub(gateway)(
            "UploadDataset", [{"file": {"path": path.replace("\\", "/"), "chunk": content}}]
        )
    assert not list(tmp_path.rglob("a.png"))


def test_a_prefix_reaches_nothing_but_imports(client, gateway, store_of, squares):
    root = store_of(gateway).root
    (root / "imports/linked").mkdir(parents=True)
    (root / "imports/folder").symlink_to(squares)
    (root / "imports/linked/folder").symlink_to(squares)
    (root / "imports/linked/file.png").symlink_to(squares / "red/1.png")
    for prefix, message in [
        (str(squares), "does not lie inside"),
        ("imports/../objects", "does not lie inside"),
        ("objects", "not below imports/"),
        ("http://127.0.0.1/x", "not below imports/"),
        ("imports/folder", "no readable image"),
        ("imports/folder/red", "no readable image"),
        ("imports/linked", "no readable image"),
        ("imports/" + "x" * 300, "no readable image"),
    ]:
        with pytest.raises(errors.InputError, match=message):
            client.import_dataset(prefix)


def test_bad_and_oversized_data_sets_are_refused(http, gateway, pictures):
    good = zipped(pictures)
    encrypted = bytearray(good)
    encrypted[good.index(b"PK\1\2") + 8] |= 1
    understated = zipped({"a.png": bytes(25_000_000)}).replace(
        (25_000_000).to_bytes(4, "little"), b"\x10\0\0\0"
    )
    for content, status, message in [
        (b"", 400, "no zip"),
        (b"text", 400, "no zip"),
        (good[:-30], 400, "no zip"),
        (good[:60] + bytes(20) + good[80:], 400, "damaged"),
        (understated, 400, "damaged"),
        (bytes(encrypted), 400, "encrypted"),
        (zipped(pictures, zipfile.ZIP_BZIP2), 400, "deflate"),
        (zipped({"a/1.png": b"", "a//1.png": b""}), 400, "twice"),
        (zipped({"a.png": b"P5 10000 10000 255 "}), 400, "80 megapixels"),
        (zipped({"a.png": bytes(20_000_001)}), 413, "20,000,000 bytes in one file, and 'a.png'"),
        (zipped(dict.fromkeys("ab", bytes(16_000_000))), 413, "30,000,000 unpacked bytes"),
        (zipped({f"{n}.png": b"" for n in range(501)}), 413, "500 files"),
        (zipped({f"{n}{'x' * 3000}": b"" for n in range(1000)}), 413, "list of a zip's files"),
        ((bytes(10**6) for _ in range(51)), 413, "50,000,000 bytes in one upload"),
    ]:
        found = error_of(http.post("/v1/datasets", content=content, headers=ZIP))
        assert (found[0], message in found[1]) == (status, True), found
    for pieces, code, message in [
        ([{"zip": bytes(10**6)}] * 51, "OUT_OF_RANGE", "in one upload"),
        ([{"file": {"path": str(n)}} for n in range(501)], "OUT_OF_RANGE", "500 files"),
        ([{"zip": good}, {"prefix": "imports"}], "INVALID_ARGUMENT", "one of these"),
        ([{"file": {"chunk": b"x"}}], "INVALID_ARGUMENT", "does not lie inside"),
        ([], "INVALID_ARGUMENT", "no readable image"),
    ]:
        with refused(code, message):
            Stub(gateway)("UploadDataset", pieces)
    form = http.build_request(
        "POST", "/v1/datasets", files=[("files", item) for item in pictures.items()]
    )
    headers = {"content-type": form.headers["content-type"]}
    body = form.read()
    for content, message in [
        (body[:-60], "cut off"),
        (body.replace(b"Content-", b"\0"), "malformed"),
    ]:
        assert message in error_of(http.post("/v1/datasets", content=content, headers=headers))[1]


@pytest.mark.parametrize(("token", "status"), [(TOKEN, b"413"), ("wrong", b"401")])
def test_a_refusal_comes_before_the_body(token, status, gateway):
    with socket.create_connection(("127.0.0.1", gateway.ports["port"]), 60) as connection:
        headers = f"Host: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {10**12}"
        connection.sendall(f"POST /v1/models HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_uploads_are_limited_and_a_broken_one_leaves_nothing(client, gateway, pictures):
    before, release = list(client.datasets()), threading.Event()

    def stalling():
        yield {"name": "broken", "file": {"path": "a.png", "chunk": pictures["plain/0.png"]}}
        release.wait()

    calls = [Stub(gateway).start("UploadDataset", stalling()) for _ in range(4)]
    until(lambda: gateway.metric("corex_work_in_flight", work="uploads") == 4)
    with refused("RESOURCE_EXHAUSTED", "limit of 4"):
        Stub(gateway)("UploadDataset", [])
    for call in calls:
        call.cancel()
    until(lambda: gateway.metric("corex_work_in_flight", work="uploads") == 0)
    release.set()
    assert list(client.datasets()) == before


def test_an_operators_architecture_takes_weights(client, squares, red_run):
    weights = safetensors.torch.save(toys.RedDetector().state_dict())
    with pytest.raises(errors.InputError, match="does not state its input size"):
        client.upload_model(weights, "red")
    model = client.upload_model(weights, "red", name="RedDetector", size=32)
    assert model.classes == ["plain", "red"]
    assert client.upload_model(red_run, name="RedDetector") == model == client.model(model.id)
    job = client.create_job(
        model.id, client.upload_dataset(squares).id, target="red", contrast="plain"
    )
    assert client.wait(job.id).report == corex.Run.load(red_run).report


def test_a_refused_model_leaves_memory_at_once(client, gateway):
    weights = safetensors.torch.save({"w": torch.zeros(12_000_000)})
    server, resident = psutil.Process(gateway.process.pid), []
    for _ in range(4):
        with pytest.raises(errors.InputError, match="bare weights"):
            client.upload_model(weights)
        resident.append(server.memory_info().rss)
    assert max(resident) - resident[0] < 2 * len(weights)


def test_a_stage_that_ends_in_no_exception_is_still_answered(client, gateway):
    """As when safetensors panics for want of memory."""
    weights = safetensors.torch.save(toys.RedDetector().state_dict())
    with pytest.raises(errors.CorexError, match="failed with SystemExit"):
        client.upload_model(weights, "stops")
    assert gateway.records(method="ImportModel")[-1]["outcome"] == "INTERNAL"
    assert client.upload_model(weights, "red", size=32).logit_count == 2


@pytest.mark.parametrize("library", ["timm", "torchvision"])
def test_a_library_architecture_gives_the_network_that_explain_traces(
    library, client, squares, tmp_path
):
    file, options = (
        tmp_path / "w.safetensors",
        {"size": (40, 48), "mean": 0.5, "std": (0.2, 0.3, 0.4)},
    )
    safetensors.torch.save_model(toys.randomised(torchvision.models.resnet18(num_classes=2)), file)
    model = client.upload_model(file, f"{library}:resnet18", **options)
    traced = load_network(f"{library}:resnet18", ModelOptions(weights=file, **options))
    assert (model.logit_count, model.preprocessing) == (2, traced.preprocessing)
    assert client.upload_model(traced.to_bytes(), name=f"{library}:resnet18").id == model.id


def test_a_fitted_head_is_a_model(client, squares, tmp_path):
    corex.fit_head(toys.RedDetector(), squares, out=tmp_path / "head")
    model = client.upload_model(tmp_path / "head")
    assert (model.name, model.classes) == ("head", ["plain", "red"])
    job = client.create_job(model.id, client.upload_dataset(squares).id, target="red")
    assert client.wait(job.id).result["model_accuracy"] == 1


class Touch:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return self.file.touch, ()


def test_no_upload_makes_a_server_run_read_or_fetch_anything(client, http, network, tmp_path):
    trace, code, saved = tmp_path / "trace", tmp_path / "model.py", io.BytesIO()
    code.write_text(f"open({str(trace)!r}, 'w')")
    torch.save(Touch(trace), saved)
    weights = safetensors.torch.save(toys.RedDetector().state_dict())
    for content, architecture, message in [
        (pickle.dumps(Touch(trace)), "red", "never unpickles"),
        (saved.getvalue(), "red", "never unpickles"),
        (b"", "timm:resnet18", "no file of safetensors"),
        (weights[:-9], "red", "no complete file"),
        (weights, f"{code}:build", "has no architecture .* Give red, stops, timm"),
        (weights, "tests.toys:RedDetector", "has no architecture"),
        (weights, f"timm:local-dir:{tmp_path}", "timm has no model"),
        (weights, "timm:resnet18.a/../b", "timm has no model"),
        (weights, "torchvision:resnet18", "in the upload do not fit"),
        (weights, "timm:vit_7b_patch16_dinov3", "in the upload do not fit"),
        (
            safetensors.torch.save({"fc.weight": torch.zeros(10**10, 0)}),
            "timm:resnet18",
            "do not fit",
        ),
        (
            safetensors.torch.save({"fc.weight": torch.zeros(())}),
            "torchvision:regnet_x_400mf",
            "do not fit",
        ),
        (weights, None, "name the architecture"),
        (network(), "red", "Leave the architecture out"),
    ]:
        with pytest.raises(errors.InputError, match=message):
            client.upload_model(content, architecture, size=32 if architecture else None)
    assert not trace.exists()
    with pytest.raises(errors.InputError, match="own preprocessing"):
        client.upload_model(network(), size=64)
    assert "no form" in error_of(http.post("/v1/models", files={"weights": weights}))[1]


def test_the_limit_on_an_upload_is_on_its_content(client, gateway, http):
    full = bytes(50_000_000)
    assert client.upload_table(full, "full").bytes == len(full)
    with pytest.raises(errors.InputError, match="no file of safetensors"):
        client.upload_model(full, name="full")
    assert "no zip" in error_of(http.post("/v1/datasets", content=full, headers=ZIP))[1]
    with pytest.raises(errors.LimitError, match="50,000,000"):
        client.upload_model(full + b"x")
    with refused("OUT_OF_RANGE", "50,000,000"):
        Stub(gateway)("UploadModel", [{"chunk": bytes(10**6)}] * 50 + [{"chunk": b"x"}])
