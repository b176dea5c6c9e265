"""Looking at the sandbox's remote, and making it misbehave."""

import json
import os
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from unittest import mock

SYNC_REF = "refs/heads/foxroom-sync"


def on_remote(sandbox, *arguments, **how):
    return sandbox.outside.git("--git-dir", sandbox.remote, *arguments, **how).strip()


def tip(sandbox, ref=SYNC_REF):
    return on_remote(sandbox, "rev-parse", "--verify", "--quiet", ref, expect=None) or None


def pushed(sandbox, ref=SYNC_REF):
    """Every line of the sync branch."""
    lines = on_remote(sandbox, "grep", "-h", "", ref, "--", "*.jsonl") if tip(sandbox, ref) else ""
    return [json.loads(line) for line in lines.splitlines()]


def pushed_messages(sandbox, ref=SYNC_REF):
    return sorted(event["body"] for event in pushed(sandbox, ref) if event["type"] == "message")


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def host_hook(sandbox, name, text):
    return script(sandbox.remote / "hooks" / name, text)


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []


def configure(checkout, name, value):
    config = checkout.path / ".foxroom/config.yaml"
    lines = config.read_text().splitlines()
    config.write_text("".join(f"{name}: {value}\n" if line.startswith(f"{name}:") else f"{line}\n" for line in lines))


@contextmanager
def offline(checkout):
    url = checkout.git("remote", "get-url", "origin").strip()
    checkout.git("remote", "set-url", "origin", (checkout.sandbox.root / "nowhere").as_uri())
    yield
    checkout.git("remote", "set-url", "origin", url)


@contextmanager
def git_commands(sandbox):
    """Fills a list with the git commands that the Python API runs, and those that they run in turn."""
    log, commands = sandbox.root / "trace", []
    with mock.patch.dict(os.environ, GIT_TRACE=str(log)):
        yield commands
    commands += [line.partition("built-in: git ")[2].split() for line in lines_of(log) if "built-in: git " in line]
    log.unlink()


@contextmanager
def serving(server):
    """Yields the port."""
    server.daemon_threads = True
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    with server:
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            thread.join()


class Daemon:
    """`git daemon` for the sandbox's remote, started for each connection as inetd would, so that any port will do."""

    def __init__(self, sandbox):
        self.sandbox, self.processes, self.up = sandbox, [], True

    @contextmanager
    def running(self):
        """Yields the port."""
        daemon = self

        class Handler(BaseRequestHandler):
            def handle(self):
                daemon._serve(self.request)

        with serving(ThreadingTCPServer(("127.0.0.1", 0), Handler)) as port:
            try:
                yield port
            finally:
                self.kill()

    def kill(self):
        """With its hooks."""
        for process in list(self.processes):
            with suppress(ProcessLookupError):
                if process.returncode is None:
                    os.killpg(process.pid, 9)

    def _serve(self, connection):
        if not self.up:
            return
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        options = ("--inetd", "--export-all", "--enable=receive-pack", "--log-destination=none")
        process = subprocess.Popen(
            ["git", "daemon", *options, f"--base-path={self.sandbox.root}"],
            stdin=connection,
            stdout=connection,
            stderr=subprocess.DEVNULL,
            env=self.sandbox.environment,
            start_new_session=True,
        )
        self.processes.append(process)
        process.wait()


@contextmanager
def through_daemon(checkout):
    daemon = Daemon(checkout.sandbox)
    with daemon.running() as port:
        checkout.git("remote", "set-url", "origin", f"git://127.0.0.1:{port}/remote.git")
        yield daemon


def stall_next_push(sandbox, hook):
    """It hangs in this hook of the host. Returns a file that appears once it does."""
    reached = sandbox.root / "reached"
    host_hook(sandbox, hook, f'rm "$0"; touch {reached}; exec tail -f /dev/null')
    return reached
