"""One piece of work, as a command or as a call from Python."""

import json
from importlib import import_module

from .bench import pointing_at
from .measuring import timed

#: Friedkin-Johnsen rounds, with the default metrics and snapshots.
ROUNDS = {"channel": "rounds", "agent": "numeric", "updater": "friedkin-johnsen", "seeds": 1}


def warmed():
    """Agora with its libraries loaded, as they are in a notebook."""
    import agora
    from agora.core.libraries import import_networkit

    import_networkit()
    own = ("agora.api", "agora.inputs.formats", "agora.reporting.page", "agora.runner.estimate")
    for name in (*own, "pandas", "scipy.sparse.csgraph"):
        import_module(name)
    return agora


def call(name, *arguments, **settings):
    """Times one of Agora's functions, without the imports."""
    function = getattr(warmed(), name)
    with timed():
        function(*arguments, **settings)


def run(b, study, out, **settings):
    """Measure `agora.run` in one process."""
    return b.python(call, "run", study, out=out, **{"quiet": True, "workers": 1} | settings)


def words(settings):
    """The command line's options for these settings of `agora.run`."""
    return [word for key, value in settings.items() for word in (f"--{key}", value)]


def command(b, study, out, **settings):
    """Measure `agora run` on a built-in study, or on a mapping."""
    if not isinstance(study, str):
        (b.folder / f"{out}.yaml").write_text(json.dumps(study))
        study = f"{out}.yaml"
    return b.cli("run", study, "--out", out, *words(settings))


def answer_here():
    """Has the tests' fixture answer for every hosted model, which is quicker than HTTP."""
    import os
    import random

    import fixture_game
    from loopback import Server, completion

    import agora
    from agora_plugins.providers.chat import Chat

    async def complete(self, request):
        prompt = request.messages[0]["content"]
        text = fixture_game.reply(prompt, random.Random(request.seed))
        usage = completion(text, prompt=prompt)["usage"]
        sent, got = usage["prompt_tokens"], usage["completion_tokens"]
        return agora.Reply(text=text, model="fixture", input_tokens=sent, output_tokens=got)

    Chat.complete = complete
    # So that no result names a real address, and no stray call can reach one.
    os.environ.update(pointing_at(Server().__enter__().url))
    # Other processes would not have the change.
    return {"provider": "deepseek", "max_cost": 1e4, "quiet": True, "workers": 1}
