"""Keeps authors' names out of the table of comments."""

import os
import re
import secrets
from hashlib import blake2b
from pathlib import Path

import platformdirs

from agora import FolderError, InputError

# u/name, a link to a profile or to a new message, and a profile's own subreddit.
_MENTION = re.compile(r"(?i)((?<![^\W_])(?:u\\?/|r/u\\?_)|/user/|/compose/?\?to=)[\w\\-]{3,}")
_LINKED_NAME = re.compile(r"(?i)\[([\w-]{3,})\](?=\([^()\s]{0,60}/u(?:ser)?/\1\b)")


def read_key(path: str | Path | None) -> bytes:
    """Without a key, anyone could hash a name and look it up."""
    file = Path(path or platformdirs.user_config_path("agora") / "pseudonym.key").expanduser()
    try:
        if path is None and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with open(file, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as new:
                new.write(secrets.token_hex(32) + "\n")
        # Only the first line counts, so two first runs at once agree.
        key = file.read_bytes().strip().split(b"\n")[0].strip()
    except OSError as error:
        raise FolderError(f"No key can be had at {file}: {error.strerror}. Give --key.") from None
    if len(key) < 16:
        raise InputError(f"The key in {file} is too short. Write 16 or more random characters.")
    return blake2b(key).digest()


def pseudonym(author: str | None, key: bytes) -> str | None:
    """None for "[deleted]", who is many people. The letter keeps it from being a number."""
    if not author or author == "[deleted]":
        return None
    return "u" + blake2b(author.lower().encode(), key=key, digest_size=8).hexdigest()


def without_mentions(text: str) -> str:
    return _MENTION.sub(r"\1someone", _LINKED_NAME.sub("[someone]", text)) if "/" in text else text
