"""Plugins for workers to import. Few imports, since each worker pays for them."""

import asyncio
import json
import os
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import agora


class Plain(agora.Provider):
    """Asks the loopback server without litellm, which takes each process seconds to import."""

    def identity(self):
        return {"model": "plain"}

    def endpoint(self):
        return os.environ["DEEPSEEK_API_BASE"]

    def price(self):
        return agora.Price(input=1, output=1)

    def _post(self, request):
        body = {"model": "plain", "messages": request.messages, "max_tokens": request.max_tokens}
        url = f"{self.endpoint()}/chat/completions"
        with urlopen(Request(url, json.dumps(body).encode())) as response:
            return json.load(response)["choices"][0]["message"]["content"]

    async def complete(self, request):
        try:
            text = await asyncio.to_thread(self._post, request)
        except HTTPError as error:
            error.close()
            raise agora.TransientError(str(error)) from None
        return agora.Reply(text=text, model="plain", input_tokens=100, output_tokens=10)


class Stuck(agora.Metric):
    """At the first step it notes its process in a file, and holds it for a while."""

    over_ordinary = False
    note: str
    seconds: float

    def measure(self, view, rng):
        if view.step == 0:
            with Path(self.note).open("a") as file:
                print(os.getpid(), file=file)
            time.sleep(self.seconds)
        return {"stuck": 0}
