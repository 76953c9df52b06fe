"""The names by which columns and node attributes are recognised."""

import re

#: In order of preference.
ID_NAMES = (
    *("id", "agentid", "nodeid", "userid", "agent", "node", "user"),
    *("username", "author", "name", "label", "yourname", "fullname"),
    *(
        who + suffix
        for who in ("person", "participant", "respondent", "student", "member", "ego")
        for suffix in ("id", "", "name")
    ),
)
TIME_NAMES = (
    "time",
    "timestamp",
    "datetime",
    "date",
    "createdat",
    "createdutc",
    "t",
    "step",
    "wave",
)
TRAITS = ("stubbornness", "activeness")
#: Node attributes by which an agents table may name the agents.
OTHER_NAMES = ("label", "name", "id")


def key(name: str | None) -> str:
    """A column's name without what people vary: case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", (name or "").casefold())
