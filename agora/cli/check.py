"""`agora check`."""


def check() -> None:
    raise NotImplementedError
