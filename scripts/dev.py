"""Runs a command in the project's own environment, which it sets up first if need be.

python3 scripts/dev.py agora run
python3 scripts/dev.py pytest
"""

import compileall
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOWS = os.name == "nt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if WINDOWS else "bin")
LOCK = ROOT / "requirements.lock"


def install(installer: list[str], *what: str | Path) -> bool:
    command = [PROGRAMS / "python", "-m", *installer, "--quiet", "--no-deps", *what]
    return subprocess.run(command, check=False).returncode == 0


def set_up() -> None:
    stamp = ENVIRONMENT / "installed"
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing Agora into .venv; this takes up to a minute or two, once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=not WINDOWS)
    pip = ["pip", "install"]
    uv = ["uv", "pip", "install", "--system-certs", "--python", str(PROGRAMS / "python")]
    if sys.dont_write_bytecode:  # then every command would compile Agora anew
        for package in ("agora", "plugins"):
            compileall.compile_dir(ROOT / package, quiet=1)
        uv.append("--compile-bytecode")
    else:  # most of the libraries' files are never imported, and compiling them is half the wait
        pip.append("--no-compile")
    entries = re.split(r"\n(?=\w)", LOCK.read_text())
    (only_uv := ENVIRONMENT / "uv.txt").write_text(next(e for e in entries if e.startswith("uv==")))
    locked = "--require-hashes", "-r"
    if not (
        install(pip, *locked, only_uv)
        # uv takes a fifth of the time, but only pip knows of a mirror in pip's own settings.
        and (install(uv, *locked, LOCK) or install(pip, *locked, LOCK))
        and install(pip, "--no-build-isolation", "-e", ROOT)
    ):
        sys.exit("The installation failed; pip's message above says why.")
    stamp.write_text(wanted)


def hand_over(name: str, *arguments: str) -> None:
    """Runs the command, and exits with its status."""
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    program = shutil.which(name)
    if program is None:
        sys.exit(f"There is no command named {name}, in .venv or on the path.")
    if not WINDOWS:
        os.execv(program, [program, *arguments])
    # On Windows, exec starts another process and exits with 0 at once. Ctrl-C reaches both.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.run([program, *arguments], check=False).returncode)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Agora needs Python 3.11 or newer.")
    set_up()
    if len(sys.argv) > 1:
        hand_over(*sys.argv[1:])


if __name__ == "__main__":
    main()
