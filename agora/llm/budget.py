"""A hard cap on a folder's spending, across resumes and with calls in flight."""

import asyncio
import os
from pathlib import Path

from agora.errors import CostError, FolderError


def spent_in(ledger: Path) -> float:
    try:
        return float(ledger.read_text() or 0) if ledger.exists() else 0.0
    except ValueError as error:
        raise FolderError(f"{ledger} should hold the dollars spent so far.") from error


class Budget:
    """Each call's worst cost is set aside, on disk, before the call leaves. So a process that is
    killed leaves a total that is too high by its calls in flight, and never too low.
    """

    def __init__(self, ledger: Path, cap: float | None) -> None:
        self.cap = cap
        self.spent = spent_in(ledger)
        self._ledger = ledger
        self._file: int | None = None
        self._reserved = 0.0
        self._open_calls = 0
        self._settled = asyncio.Event()

    async def reserve(self, worst: float) -> None:
        while self.cap is not None and worst and self.spent + self._reserved + worst > self.cap:
            if not self._open_calls:
                raise CostError(
                    f"The study has spent ${self.spent:.4f} and the next call could pass the cap "
                    f"of ${self.cap:g}. Run the same command with a higher --max-cost to go on."
                )
            self._settled.clear()
            await self._settled.wait()
        self._reserved += worst
        self._open_calls += 1
        self._write()

    def settle(self, worst: float, cost: float) -> None:
        self._open_calls -= 1
        self._reserved = self._reserved - worst if self._open_calls else 0.0
        self.spent += cost
        self._settled.set()
        self._write()

    def _write(self) -> None:
        if self._file is None:
            self._file = os.open(self._ledger, os.O_WRONLY | os.O_CREAT, 0o666)
        # Fixed width and in place: one write that needs no new disk space.
        os.lseek(self._file, 0, os.SEEK_SET)
        os.write(self._file, f"{self.spent + self._reserved:24.10f}\n".encode())

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None
