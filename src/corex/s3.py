"""The artifact store on MinIO, or on anything else that speaks S3."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import certifi
import urllib3
from minio import Minio
from minio.error import MinioException, S3Error

from corex.errors import InputError, StoreError
from corex.store import Entry, Store

PART_BYTES = 16 * 2**20


class S3Store(Store):
    """At s3://BUCKET or s3://BUCKET/PREFIX. The AWS_* variables say where that is."""

    def __init__(self, location: str) -> None:
        super().__init__()
        self.bucket, _, prefix = location.removeprefix("s3://").partition("/")
        self.prefix = prefix.strip("/") + "/" if prefix.strip("/") else ""
        url, access_key, secret_key = (
            _required(f"AWS_{name}")
            for name in ("ENDPOINT_URL", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY")
        )
        endpoint = urlsplit(url)
        if endpoint.scheme not in ("http", "https") or endpoint.path.strip("/"):
            raise InputError("AWS_ENDPOINT_URL must be http://HOST:PORT or https://HOST:PORT.")
        # The client's own pool waits five minutes for a server that is gone.
        pool = urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=3, read=10),
            maxsize=32,
            ca_certs=os.environ.get("SSL_CERT_FILE") or certifi.where(),
            retries=urllib3.Retry(
                3, read=1, backoff_factor=0.2, status_forcelist=[500, 502, 503, 504]
            ),
        )
        with self._reaching():
            self.client = Minio(
                endpoint.netloc,
                access_key=access_key,
                secret_key=secret_key,
                session_token=os.environ.get("AWS_SESSION_TOKEN"),
                secure=endpoint.scheme == "https",
                region=os.environ.get("AWS_REGION"),
                http_client=pool,
            )

    def check(self) -> None:
        with self._reaching("BucketAlreadyOwnedByYou"):
            if not self.client.bucket_exists(self.bucket):
                self.client.make_bucket(self.bucket)

    def read(self, key: str) -> bytes | None:
        with self._reaching("NoSuchKey"):
            response = self.client.get_object(self.bucket, self.prefix + key)
            try:
                return response.read()
            finally:
                response.release_conn()
        return None

    def write(self, key: str, data: bytes) -> None:
        with self._reaching():
            self.client.put_object(
                self.bucket, self.prefix + key, io.BytesIO(data), len(data), part_size=PART_BYTES
            )

    def written(self, key: str) -> int | None:
        with self._reaching("NoSuchKey"):
            return _written(self.client.stat_object(self.bucket, self.prefix + key))
        return None

    def delete(self, key: str) -> None:
        with self._reaching():
            self.client.remove_object(self.bucket, self.prefix + key)

    def entries(self, folder: str, after: str = "") -> Iterator[Entry]:
        base = f"{self.prefix}{folder}/"
        with self._reaching():
            for found in self.client.list_objects(
                self.bucket, base, recursive=True, start_after=after and base + after
            ):
                if not found.is_dir:
                    name = (found.object_name or "").removeprefix(base)
                    yield Entry(name, found.size or 0, _written(found))

    @contextmanager
    def _reaching(self, harmless: str = "") -> Iterator[None]:
        """The S3 error with the code `harmless` just ends the block."""
        try:
            yield
        except S3Error as error:
            if error.code != harmless:
                raise StoreError(
                    f"The store answered {error.code}. Check its bucket, keys and free space."
                ) from error
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            raise StoreError(
                f"The store cannot be reached ({type(error).__name__}). Check AWS_ENDPOINT_URL."
            ) from error
        except ValueError as error:  # the client's own checks of names
            raise InputError(f"The store cannot be used ({error}). Check its name.") from error


def _written(found: Any) -> int:
    return int(found.last_modified.timestamp())


def _required(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise InputError(f"A store at s3:// needs {name}. Set it.")
    return value
