import json
import os
import signal
import sys
from http.client import HTTPConnection

import psutil
import pytest
from live_server import Server

from checker.app.workspace import lay_out
from checker.marking.course import load_course

FILE = "/internal/files/02_gradient/gradient.md"
NEGATED = (
    "import numpy as np\ndef nll_gradient(w, X, y): return X.T @ (y - np.exp(-np.logaddexp(0, -X @ w)))\n"
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    lay_out(load_course(), root)
    with Server(root) as server:
        yield server


def ask(server, method, path, body=None, headers=None):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request(method, path, body and json.dumps(body), headers or {})
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, json.loads(text) if text.startswith("{") else text


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_it_listens_on_loopback_alone(served):
    sockets = psutil.Process(served.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_statement_is_typeset_with_an_editor_for_each_part(served, lang):
    for exercise in load_course().exercises:
        status, page = ask(served, "GET", f"/exercises/{exercise.name}?lang={lang}")
        main = page[page.index("<main>") : page.index("</main>")]
        written = [part for part in exercise.parts if exercise.answer_file(part).endswith(".md")]
        assert status == 200
        assert main.count("<textarea") == len(written) + (len(written) < len(exercise.parts))
        assert all(f"<h2>{part}." in main for part in exercise.parts)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_other_hosts_and_origins_are_refused(served, headers):
    before = contents(served.workspace)
    version = ask(served, "GET", FILE)[1]["version"]
    assert ask(served, "GET", FILE, headers=headers)[0] == 403
    assert ask(served, "PUT", FILE, {"text": "x", "version": version}, headers)[0] == 403
    assert contents(served.workspace) == before


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost:9000", "Origin": "http://localhost:9000"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_a_tunnel_and_a_link_are_let_in(served, headers):
    assert ask(served, "GET", "/", headers=headers)[0] == 200


@pytest.mark.parametrize(
    "path",
    ["02_gradient/README.md", "02_gradient/exercise.toml", "02_gradient/..%2Fnew.md", "../gradient.md"],
)
def test_only_answer_files_are_reached(served, path):
    for method, body in ("GET", None), ("PUT", {"text": "x", "version": ""}):
        assert ask(served, method, f"/internal/files/{path}", body)[0] in (404, 405)


def test_a_save_from_an_old_version_is_refused(served):
    first = ask(served, "GET", FILE)[1]["version"]
    assert ask(served, "PUT", FILE, {"text": "one", "version": first})[0] == 200
    assert ask(served, "PUT", FILE, {"text": "two", "version": first})[0] == 409
    assert ask(served, "GET", FILE)[1]["text"] == "one"


@pytest.mark.parametrize("body", [{"text": 1}, {"hints": 3}, ["text"]])
def test_a_malformed_request_is_refused(served, body):
    assert ask(served, "POST", FILE + "/2a", body)[0] == 400


def test_a_hint_is_sent_only_on_request(served):
    (served.workspace / "exercises/02_gradient/gradient.py").write_text(NEGATED)
    plain, hinted = (ask(served, "POST", FILE[:-2] + "py/2e", {"hints": n})[1]["html"] for n in (0, 1))
    assert ("log-likelihood" in plain, "<button" in plain) == (False, True)
    assert ("log-likelihood" in hinted, "<button" in hinted) == (True, False)


def test_an_unusable_call_gets_one_line(run, served):
    outside = run("stepcheck", "serve", "--no-open")
    taken = run("stepcheck", "serve", "--no-open", "--port", served.port, cwd=served.workspace)
    for done, said in (outside, "stepcheck init"), (taken, "in use"):
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
        assert said in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is not a signal there")
def test_ctrl_c_ends_it_quietly_with_a_page_open(workspace):
    with Server(workspace / "exercises" / "02_gradient") as server:
        connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        connection.request("GET", "/internal/changes")
        assert connection.getresponse().readline().startswith(b"retry")
        os.kill(server.process.pid, signal.SIGINT)
        assert server.process.wait(60) == 0
        connection.close()
