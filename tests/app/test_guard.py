import stat
from http.client import HTTPConnection
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from urllib.parse import quote, urlsplit

import psutil
import pytest

import evorisk
from evorisk.tables import limits

TABLE = b"age,ill\n50,1\n60,0\n"


def ask(app, method, path, body=None, *, token=None, **headers):
    link = urlsplit(app.link)
    connection = HTTPConnection(link.netloc)
    start = link.path if token is None else token
    connection.request(
        method, start + path, body, {n.replace("_", "-"): v for n, v in headers.items()}
    )
    status = connection.getresponse().status
    connection.close()
    return status


def test_it_listens_on_loopback_alone_and_keeps_its_folders_private(app):
    port = urlsplit(app.link).port
    sockets = psutil.Process().net_connections()
    assert [s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == port] == [
        "127.0.0.1"
    ]
    assert [stat.S_IMODE(path.stat().st_mode) for path in app.files("*")] == [0o700, 0o700]


def test_it_answers_only_the_token_under_its_own_host_and_origin(app):
    link = urlsplit(app.link)
    own, near = f"http://{link.netloc}", link.path[:-2] + "/"
    assert ask(app, "GET", "") == ask(app, "GET", "", Host=f"localhost:{link.port}") == 200
    assert ask(app, "GET", "", Origin=own) == 200
    refused = [
        *({"token": token} for token in ("/", "/static/", near, "/%C3%A9/")),
        *({"Host": host} for host in (f"clinic.example:{link.port}", "127.0.0.1:1", "")),
        *({"Origin": origin} for origin in ("http://clinic.example", "http://127.0.0.1:1", "null")),
    ]
    for headers in refused:
        assert ask(app, "GET", "", **headers) == 403, headers
        assert ask(app, "PUT", "tables?name=a.csv", TABLE, **headers) == 403, headers
    assert app.files("*/*") == []


def test_another_sites_page_cannot_post_to_it_even_with_the_link(app, browser):
    form = f'<form method=post action="{app.link}demo"><button>Go</button></form>'.encode()

    class Site(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + form)

    with HTTPServer(("127.0.0.1", 0), Site) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        with page.expect_navigation() as answer:
            page.get_by_text("Go").click()
        page.close()
        site.shutdown()
    assert answer.value.status == 403
    assert app.files("tables/*") == []


def test_it_serves_no_file_outside_its_runs(app, model):
    (secret := app.scratch / "report.html").write_text("private")
    evorisk.save(model, app.scratch / "model.evorisk")
    app.open((app.scratch / "model.evorisk").read_bytes(), "a.evorisk", "#model")
    (run,) = app.files("runs/*")
    (run / "results.json").symlink_to(secret)
    assert ask(app, "GET", f"runs/{run.name}/model") == 200
    for up in (
        "../../../",
        "..%2F..%2F..%2F",
        "%2e%2e%5c%2e%2e%5c%2e%2e%5c",
        quote(f"{app.scratch}/", ""),
    ):
        for start in (f"runs/{run.name}/files/", "runs/", "static/", "tables/"):
            assert ask(app, "GET", f"{start}{up}report.html") == 404
    for name in ("results.json", "run.json"):
        assert ask(app, "GET", f"runs/{run.name}/files/{name}") == 404


@pytest.mark.parametrize("name", ["../../../out.csv", "..\\out.csv", "..", "长" * 300 + ".csv"])
def test_an_upload_stays_in_its_own_folder_whatever_its_name(app, name):
    assert ask(app, "PUT", f"tables?name={quote(name)}", TABLE) == 200
    (kept,) = [path for path in app.scratch.rglob("*") if path.is_file()]
    assert (kept.parents[2], kept.read_bytes()) == (app.folder / "tables", TABLE)


def test_an_upload_over_the_limit_is_refused_before_it_is_read(app, monkeypatch):
    assert ask(app, "PUT", "tables?name=a.csv", Content_Length=str(limits.MOST_BYTES + 1)) == 413
    monkeypatch.setattr(limits, "MOST_BYTES", len(TABLE))
    assert ask(app, "PUT", "tables?name=a.csv", iter([TABLE, b"70,1\n"])) == 413
    assert app.files("tables/*") == []
