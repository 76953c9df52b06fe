"""Loopback servers that fail, enforce a limit, or keep a bill."""

import asyncio
import hashlib
import json
import math
import random
import time
from collections import Counter
from pathlib import Path

from loopback import Response, Server, error

import agora

FAULTS = ("429", "500", "503", "reset", "hang", "trickle", "cut")
_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"


class Faulty(Server):
    """Fails a share of its calls, at random. `fault`, while set, fails them all in that way."""

    def __init__(self, share=0.0, kinds=FAULTS, seed=0, **settings):
        super().__init__(**settings)
        self.share, self.kinds, self.chance = share, kinds, random.Random(seed)
        self.fault = None
        self.failed = Counter()

    async def respond(self, request, writer):
        kind = self.fault
        if kind is None and self.chance.random() < self.share:
            kind = self.chance.choice(self.kinds)
        if kind is None:
            return await super().respond(request, writer)
        if isinstance(kind, Response):
            return kind
        self.failed[kind] += 1
        if kind.isdigit():
            return error(int(kind), "Try again.", "rate_limit_exceeded" if kind == "429" else None)
        if kind == "reset":
            return writer.transport.abort()
        # For the rest the model has run, so the call is on the bill.
        body = json.dumps((await super().respond(request, writer)).body).encode()
        if kind == "cut":
            writer.write(_HEAD + b"content-length: %d\r\n\r\n%s" % (len(body), body[:-30]))
        elif kind == "blank":
            writer.write(_HEAD + b"connection: close\r\ncontent-length: 2\r\n\r\n\n\n")
        elif kind == "trickle":
            writer.write(_HEAD + b"transfer-encoding: chunked\r\n\r\n")
            while not writer.is_closing():
                writer.write(b"1\r\n\n\r\n")
                await asyncio.sleep(0.1)
        else:
            await asyncio.sleep(3600)
        return None

    def bill(self):
        """Dollars, at DeepSeek's price."""
        return (self.input_tokens * 0.30 + self.output_tokens * 1.20) / 1e6


class Limited(Server):
    """Enforces one of `simulated`'s limits. `tells` has any of "headers" and "retry-after"."""

    def __init__(self, limit, tells="", **settings):
        super().__init__(**settings)
        self.limit, self.tells = limit, tells
        self.accepted = []

    async def respond(self, request, writer):
        accepted, left, reset, wait = self.limit.admit(now := time.monotonic())
        if accepted:
            self.accepted.append(now)
            response = await super().respond(request, writer)
        else:
            waits = {"retry_after": math.ceil(wait)} if "retry-after" in self.tells else {}
            response = error(429, "Rate limit reached.", "rate_limit_exceeded", **waits)
        if "headers" in self.tells:
            said = {"limit": self.limit.size, "remaining": left, "reset": f"{reset:.3f}s"}
            response.headers |= {f"x-ratelimit-{k}-requests": v for k, v in said.items()}
        return response


SMALL = {"provider": "deepseek", "steps": 12, "seeds": 1}


def run(out, **settings):
    """A small demo study, with a cache of its own unless one is given."""
    settings = SMALL | {"cache": f"{out}-cache"} | settings
    return agora.run("demo", out=out, quiet=True, report=False, **settings)


def results_in(folder):
    """A digest of each file that holds results. The others tell of cost, or of arrival order."""
    folder = Path(folder)
    paths = [folder / "summary.csv", folder / "metrics.csv", *folder.rglob("[!.]*.parquet")]
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
    }
