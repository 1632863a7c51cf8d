"""Real forward and SOCKS proxies, and real TLS from a test CA, all on loopback."""

import socket
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import pytest
import trustme

from harness import clean_env

LOGIN = "me:p%40ss"  # The password is p@ss.


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    leaf = authority.issue_cert("127.0.0.1")
    leaf.private_key_and_cert_chain_pem.write_to_path(folder / "leaf.pem")
    return folder


@pytest.fixture(scope="module")
def shared_tls_fake(start_fake, pki):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pki / "leaf.pem")
    return start_fake(context)


@pytest.fixture
def tls_fake(shared_tls_fake):
    shared_tls_fake.reset()
    return shared_tls_fake


@pytest.fixture(scope="module")
def proxies(pki, reserve_port):
    """The address of a proxy for each scheme: proxy.py for HTTP and HTTPS, pproxy for SOCKS."""
    with ExitStack() as reserved:
        ports = {
            name: reserved.enter_context(reserve_port()) for name in ("http", "https", "socks")
        }
    forward = ["-m", "proxy", "--basic-auth=me:p@ss", "--num-acceptors=1", "--num-workers=1"]
    forward += ["--hostname=127.0.0.1", "--log-level=error"]
    tls = [f"--cert-file={pki / 'leaf.pem'}", f"--key-file={pki / 'leaf.pem'}"]
    # pproxy expects an event loop to exist, and newer Pythons no longer make one.
    pproxy = (
        "import asyncio as a, pproxy.server as s; a.set_event_loop(a.new_event_loop()); s.main()"
    )
    commands = [
        [*forward, f"--port={ports['http']}"],
        [*forward, f"--port={ports['https']}", *tls],
        ["-c", pproxy, "--auth=0", "-l", f"socks5://127.0.0.1:{ports['socks']}#me:p@ss"],
    ]
    with ExitStack() as running:
        for arguments in commands:
            process = subprocess.Popen([sys.executable, *arguments], env=clean_env(pki / "home"))
            running.enter_context(process)
            running.callback(process.terminate)
        for port in ports.values():
            wait_for(port)
        yield {name: f"127.0.0.1:{port}" for name, port in ports.items()}


def wait_for(port):
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    pytest.fail(f"no proxy came up on port {port}")


@pytest.mark.parametrize("scheme", ["http", "https", "socks"])
@pytest.mark.parametrize("target", ["fake", "tls_fake"])
def test_proxy_carries_calls_with_the_right_password_only(
    request, agent, run, proxies, pki, scheme, target
):
    server = request.getfixturevalue(target)
    server.on("upload", data="你好".encode()).respond_with_json(
        {"ok": True, "path": "uploads/a.md"}
    )
    flags = ["--url", server.url, "--token", "t0ken", "--ca-bundle", pki / "ca.pem", "--proxy"]

    message = run(*flags, f"{scheme}://me:s3cret@{proxies[scheme]}", status=1)
    assert "proxy wants a valid user name and password" in message and "s3cret" not in message
    assert server.log == []

    proxy = agent(*flags, f"{scheme}://{LOGIN}@{proxies[scheme]}", env={"no_proxy": "*"})
    assert "written: uploads/a.md" in proxy.ok("write", filename="a.md", content="你好")
    [upload] = server.requests("upload")
    assert upload.headers["Authorization"] == "Bearer t0ken"
    assert "Proxy-Authorization" not in upload.headers


def test_loopback_goes_direct_unless_the_flag_names_a_proxy(fake, agent, proxies):
    proxy = f"{LOGIN}@{proxies['http']}"
    env = dict.fromkeys(("http_proxy", "all_proxy"), f"http://{proxy}")
    for flags, proxied in ([], False), (["--proxy", proxy], True):
        fake.clear_log()
        agent("--url", fake.url, *flags, env=env).ok("info", mode="stats")
        assert ["Via" in each.headers for each in fake.requests("stats")] == [proxied] * 2


def test_environment_proxy_is_used_for_other_hosts(wire, run):
    proxy = wire(lambda handler: handler.reply({"count": 1, "results": []}))
    report = run("--url", "docs.test:8765", "--check", status=0, env={"http_proxy": proxy.url})
    assert f"through http://{proxy.url} (from the environment" in report
    assert proxy.seen[0][0] == "http://docs.test:8765/api/about"


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_dead_environment_proxy_is_named_with_the_way_round_it(run, dead_address, scheme):
    env = {"all_proxy": f"{scheme}://me:s3cret@{dead_address}"}
    message = run("--url", "docs.test", status=1, env=env)
    assert f"Connection refused by the proxy {scheme}://{dead_address}" in message
    assert "--proxy direct" in message and "s3cret" not in message


@pytest.mark.parametrize("scheme", ["http", "socks"])
def test_proxy_that_cannot_reach_the_server_is_told_apart(run, proxies, dead_address, scheme):
    proxy = f"{scheme}://{LOGIN}@{proxies[scheme]}"
    message = run("--url", f"https://{dead_address}", "--proxy", proxy, status=1)
    assert f"https://{dead_address} through the proxy" in message
    assert "Check --url, and that the proxy allows" in message


def test_unknown_authority_is_rejected_on_every_route(run, tls_fake, fake, proxies):
    for flags, peer in [
        (["--url", tls_fake.url], tls_fake.url),
        (["--url", tls_fake.url, "--proxy", f"{LOGIN}@{proxies['http']}"], tls_fake.url),
        (["--url", tls_fake.url, "--proxy", f"socks5://{LOGIN}@{proxies['socks']}"], tls_fake.url),
        (["--url", fake.url, "--proxy", f"https://{LOGIN}@{proxies['https']}"], "the proxy"),
    ]:
        message = run(*flags, status=1)
        assert f"the certificate of {peer}" in message and "--ca-bundle" in message
    assert tls_fake.log == fake.log == []


def test_certificate_for_another_name_is_rejected(run, tls_fake, pki):
    url = tls_fake.url.replace("127.0.0.1", "localhost")
    assert "was rejected" in run("--url", url, "--ca-bundle", pki / "ca.pem", status=1)
    assert tls_fake.log == []


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_usual_variables_name_the_authority(run, tls_fake, pki, variable):
    tls_fake.answer("search", {"results": []})
    report = run("--url", tls_fake.url, "--check", status=0, env={variable: str(pki / "ca.pem")})
    assert f"the system's certificates and {pki / 'ca.pem'}" in report


def test_parallel_calls_each_get_a_verified_connection(agent, tls_fake, pki):
    proxy = agent("--url", tls_fake.url, "--ca-bundle", pki / "ca.pem")
    ids = [proxy.begin("info", mode="stats") for _ in range(8)]
    assert [proxy.receive()["result"]["isError"] for _ in ids] == [False] * 8


def test_missing_bundle_is_named(run, tls_fake):
    assert "absent.pem" in run("--url", tls_fake.url, "--ca-bundle", "absent.pem", status=2)


def test_https_to_a_plain_server_suggests_http(run, fake):
    assert "use http://" in run("--url", fake.url.replace("http:", "https:"), status=1)
