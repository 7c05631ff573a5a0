"""A browser's session, and what other sites can do with it."""

import http.server
import threading
import time

import httpx2
import pytest

import corex
from corex.errors import TokenError
from corex_services.gateway.sessions import LINK_SECONDS, SESSION_SECONDS, Sessions
from tests.browsing import tab
from tests.services.cluster import SERVICE_TOKEN, TOKEN, bearer
from tests.services.test_page import link_of

USERS = [("ci", "one"), ("audit", "two")]


def test_a_session_needs_both_halves_and_its_users_token():
    sessions = Sessions(USERS, LINK_SECONDS)
    (_, cookie, proof), (*_, other) = sessions.open("two"), sessions.open("two")
    assert Sessions(USERS[::-1], None).token(cookie, proof) == "two"  # as at another replica
    assert Sessions([("audit", "changed")], None).token(cookie, proof) is None
    for halves in [
        (cookie, other),
        (cookie, ""),
        ("", proof),
        (sessions.link_key(), ""),
        ("é.é", "é"),
    ]:
        assert sessions.token(*halves) is None
    for secret in ("", "three", cookie, proof):
        with pytest.raises(TokenError):
            sessions.open(secret)


def test_links_and_sessions_end(monkeypatch):
    sessions, start = Sessions(USERS, LINK_SECONDS), time.time()
    key = sessions.link_key()
    halves = sessions.open(key)[1:]
    monkeypatch.setattr(time, "time", lambda: start + LINK_SECONDS + 5)
    assert sessions.token(*halves) == "one"
    with pytest.raises(TokenError):
        sessions.open(key)
    monkeypatch.setattr(time, "time", lambda: start + SESSION_SECONDS + 5)
    assert sessions.token(*halves) is None


def test_the_cookie_and_the_link_are_no_tokens(served):
    key = link_of(served).partition("#key=")[2]
    with httpx2.Client(base_url=served.url) as http:
        assert http.get("/v1/jobs", headers=bearer(key)).status_code == 401
        assert http.post("/session", headers=bearer(SERVICE_TOKEN)).status_code == 401
        answer = http.post("/session", headers=bearer(key))
        assert served.records(method="SignIn", user="ci", outcome="OK")
        flags = answer.headers["set-cookie"].lower().split("; ")
        assert ({"httponly", "samesite=strict"} <= {*flags}, "secure" in flags) == (True, False)
        assert TOKEN not in answer.text + answer.headers["set-cookie"] + key
        assert http.get("/v1/jobs").status_code == 401
        assert http.get("/v1/jobs", headers={"corex-proof": answer.json()["proof"]}).is_success
        behind_tls = http.post("/session", headers=bearer() | {"origin": "https://corex.test"})
        assert "secure" in behind_tls.headers["set-cookie"].lower()
        assert "frame-ancestors 'none'" in http.get("/").headers["content-security-policy"]


def test_a_page_on_another_port_can_neither_act_nor_use_the_cookie(browser, served, start_job):
    cookies = []

    class Neighbour(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["cookie"])
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()

    neighbour = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Neighbour)
    threading.Thread(target=neighbour.serve_forever, daemon=True).start()
    with corex.Client(served.url, TOKEN) as client, tab(browser, origin="http://127.0.0.1") as page:
        job = client.finish(start_job(client)).id
        page.goto(link_of(served))
        page.wait_for_selector("#jobs a")
        page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
        body = f'{{"request_id": "forged", "relearn": {{"job": "{job}"}}}}'
        outcomes = page.evaluate(
            """([url, body, headers]) => Promise.allSettled([
                fetch(url, { method: "POST", body, credentials: "include", mode: "no-cors" }),
                fetch(url, { method: "POST", body, credentials: "include", headers }),
            ]).then((all) => all.map((own) => own.status))""",
            [f"{served.url}/v1/jobs", body, {"corex-proof": "guess"}],
        )
        assert outcomes == ["fulfilled", "rejected"]
        assert "forged" not in [own.id for own in client.jobs()]
        page.troubles.clear()
    neighbour.shutdown()
    assert cookies[0].startswith("corex-")
    assert httpx2.get(f"{served.url}/v1/jobs", headers={"cookie": cookies[0]}).status_code == 401
