import gc
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

# Before numpy loads. The tests keep every core busy, and idle threads would spin against them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings
from loopback import Server
from manual.shell import in_process

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# As the command line does: the libraries' objects last, and scanning them for garbage is wasted.
gc.set_threshold(100_000, 20, 100)


def pytest_configure(config):
    """The quick tests write 300 MB in small files, and sync many. That is quicker in memory."""
    memory = Path("/dev/shm")
    roomy = os.access(memory, os.W_OK) and shutil.disk_usage(memory).free > 4e9
    if roomy and "not install" in config.option.markexpr and "TMPDIR" not in os.environ:
        os.environ["TMPDIR"] = tempfile.tempdir = str(memory)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """No test sees the user's keys, addresses, cache or working directory."""
    for name in os.environ:
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AGORA_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def serve(monkeypatch):
    """Starts a loopback server and points the hosted providers at it."""
    running = []

    def start(server):
        running.append(server.__enter__())
        for name in ("DEEPSEEK", "OPENAI"):
            monkeypatch.setenv(f"{name}_API_BASE", server.url)
            monkeypatch.setenv(f"{name}_API_KEY", f"sk-test-{name.lower()}-0123456789")
        return server

    yield start
    for server in running:
        server.__exit__()


@pytest.fixture
def server(serve):
    return serve(Server())


@pytest.fixture
def no_report(monkeypatch):
    """For a test that reads no report: `agora.replay` draws one whenever it keeps its folder."""
    monkeypatch.setattr("agora.reporting.page.write_report", lambda results: None)


@pytest.fixture
def cli():
    """Runs the command line, and checks its exit status. `process=True` starts a new Python."""

    def run(*arguments, status=0, process=False):
        if process:
            command = [sys.executable, "-m", "agora", *map(str, arguments)]
            done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        else:
            done = in_process(list(map(str, arguments)))
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def _version_1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version-1")
    with tarfile.open(Path(__file__).parent / "stored" / "version-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def version_1(_version_1, tmp_path):
    """Gives the test its own copy of something that tests/stored/README.md lists."""

    def copy(name):
        source = _version_1 / name
        return Path((shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / name))

    return copy
