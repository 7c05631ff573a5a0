"""evidence.zip: a study and every artifact that it rests on, but for the network."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression.zstd import ZstdError
from dataclasses import dataclass
from functools import cached_property, partial
from lzma import LZMAError
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from corex.errors import InputError, summary
from corex.store import Store, check_format, digest, references
from corex.v1.common_pb2 import Artifact
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import Study

INDEX = "study.binpb"
_UNPACKING = (EOFError, zipfile.BadZipFile, zlib.error, LZMAError, ZstdError)
_FAULTS = (OSError, KeyError, RuntimeError, DecodeError, *_UNPACKING)


@dataclass(frozen=True)
class Archive:
    study: Study
    read: Callable[[Artifact], bytes]

    @cached_property
    def artifacts(self) -> list[Artifact]:
        evidence = Evidence.FromString(self.read(self.study.evidence))
        check_format(evidence.format, "The run's evidence")
        named = [self.study.evidence, self.study.evaluation.outcomes]
        named += [artifact for _, artifact in references(evidence)]
        return list({artifact.digest: artifact for artifact in named}.values())

    def link(self, store: Store) -> None:
        """Let stages read it as if it lay in their store."""
        store.linked.update({own.digest: partial(self.read, own) for own in self.artifacts})

    def pieces(self) -> Iterator[bytes]:
        """The zip file, with one artifact in memory at a time."""
        sink = _Sink()
        with zipfile.ZipFile(sink, "w") as file:
            file.writestr(zipfile.ZipInfo(INDEX), self.study.SerializeToString(deterministic=True))
            for artifact in self.artifacts:
                file.writestr(zipfile.ZipInfo(f"objects/{artifact.digest}"), self.read(artifact))
                yield sink.drained()
        yield sink.drained()

    @classmethod
    def open(cls, source: Path) -> Archive:
        def read(artifact: Artifact) -> bytes:
            try:
                data = file.read(f"objects/{artifact.digest}")
            except _FAULTS as error:
                raise _damaged(source, summary(error)) from error
            if digest(data) != artifact.digest:
                raise _damaged(source, "an entry has changed")
            return data

        try:
            file = zipfile.ZipFile(source)
            return cls(Study.FromString(file.read(INDEX)), read)
        except _FAULTS as error:
            raise _damaged(source, summary(error)) from error


class _Sink(io.RawIOBase):
    """It cannot seek, so zipfile writes each entry once and for all."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(self._written[-1])

    def drained(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def _damaged(source: Path, cause: str) -> InputError:
    return InputError(
        f"{source} is missing or damaged ({cause}). Copy the whole folder of the run. "
        "A batch saves it only with `keep: all`."
    )
