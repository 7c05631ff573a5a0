"""A gateway and a service that both ask for client certificates."""

import socket
import ssl

import grpc
import pytest
import trustme

import corex
from corex.errors import UnavailableError
from tests.services import cluster
from tests.services.calls import Stub, refused


def identity(authority, folder):
    folder.mkdir()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "cert")
    issued.private_key_pem.write_to_path(folder / "key")
    authority.cert_pem.write_to_path(folder / "ca")
    return {f"COREX_TLS_{name.upper()}": folder / name for name in ("ca", "cert", "key")}


def credentials(files):
    names = ("CA", "KEY", "CERT")
    found = (files.get(f"COREX_TLS_{name}") for name in names)
    return grpc.ssl_channel_credentials(*(file and file.read_bytes() for file in found))


def test_mutual_tls_admits_only_those_with_a_certificate(start_job, tmp_path, monkeypatch):
    own, stranger = (identity(trustme.CA(), tmp_path / name) for name in ("own", "stranger"))
    trust = {"COREX_TLS_CA": own["COREX_TLS_CA"]}
    settings = cluster.settings_for(
        tmp_path / "store", COREX_TLS_CLIENT_CA=own["COREX_TLS_CA"], **own
    )
    with cluster.Corex("relations", settings, tmp_path / "relations.log") as relations:
        settings["COREX_RELATIONS_ADDRESS"] = relations.target
        with cluster.Corex("serve", settings, tmp_path / "serve.log") as gateway:
            relations.ready(), gateway.ready()
            url = gateway.url.replace("http", "https")

            def client_with(files):
                for name in own:
                    monkeypatch.setenv(name, str(files.get(name, "")))
                return corex.Client(url, cluster.TOKEN)

            with client_with(own) as client:
                assert client.wait(start_job(client)).fidelity["held_out"] == 1
            assert relations.records(method="Relate", outcome="OK")
            assert Stub(gateway, credentials=credentials(own))("GetLimits").limits.concepts == 256

            for files in (
                trust,
                stranger | trust,
                own | {"COREX_TLS_CA": stranger["COREX_TLS_CA"]},
            ):
                with pytest.raises(UnavailableError):
                    client_with(files).limits()
                for server, method in ((gateway, "GetLimits"), (relations, "Relate")):
                    with refused("UNAVAILABLE"):
                        Stub(server, credentials=credentials(files))(method)
            with refused("UNAVAILABLE"):
                Stub(gateway)("GetLimits")


def test_tls_alone_asks_for_no_certificate(slim_python, tmp_path):
    own = identity(trustme.CA(), tmp_path / "own")
    settings = cluster.settings_for(tmp_path / "store", **own)
    with cluster.Corex("relations", settings, tmp_path / "log", python=slim_python) as server:
        trust = credentials({"COREX_TLS_CA": own["COREX_TLS_CA"]})
        with refused("INVALID_ARGUMENT"):
            Stub(server.ready(), credentials=trust)("Relate")
        context = ssl.create_default_context(cafile=own["COREX_TLS_CA"])
        plain = socket.create_connection(("127.0.0.1", server.ports["metrics-port"]))
        with context.wrap_socket(plain, server_hostname="127.0.0.1") as connection:
            connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            assert b"200 OK" in connection.recv(100)
