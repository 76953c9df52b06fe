"""`agora pack`."""


def pack() -> None:
    raise NotImplementedError
