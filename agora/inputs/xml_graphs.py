"""GraphML and GEXF, read as a stream so that no tree is built."""

from xml.parsers import expat

import numpy as np

from agora.errors import InputError
from agora.inputs.cells import texts
from agora.inputs.files import MAX_DEPTH
from agora.inputs.listing import Listing, edge_data, node_attributes
from agora.inputs.wording import quoted


def read_xml(data: bytes, name: str) -> Listing:
    reader = _Reader(name)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text.append
    parser.EntityDeclHandler = parser.AttlistDeclHandler = reader.refuse_declaration
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{name} is not valid XML ({error}). Export it again.") from None
    return reader.listing()


class _Reader:
    """The two formats differ in their words for direction and for attributes, and little else."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.open: list[tuple[str, dict[str, str]]] = []
        self.text: list[str] = []
        self.graphs = 0
        self.directed_by_default = False
        #: Attributes' names by (node or edge, id), and their defaults for nodes and edges.
        self.titles: dict[tuple[str, str], str] = {}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.nodes: list[dict[str, str]] = []
        self.ids: list[str | None] = []
        self.sources: list[str | None] = []
        self.targets: list[str | None] = []
        self.directed: list[bool] = []
        self.edges: list[dict[str, str]] = []

    def refuse_declaration(self, *_: object) -> None:
        raise InputError(
            f"{self.name} declares XML entities or defaults, which can expand without bound and "
            "which no network needs. Remove its DOCTYPE."
        )

    def start(self, tag: str, given: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self.open and tag not in ("graphml", "gexf"):
            raise InputError(f"{self.name} holds {quoted(tag)}, not GraphML or GEXF.")
        if len(self.open) >= MAX_DEPTH:
            raise InputError(f"{self.name} nests deeper than the limit of {MAX_DEPTH} levels.")
        self.text.clear()
        if tag == "edge":
            self._edge(given)
        elif tag == "node":
            self.ids.append(given.get("id"))
            self.nodes.append(given)
        elif tag == "attvalue":
            self._value(given.get("for", given.get("id", "")), given.get("value", ""))
        elif tag in ("key", "attribute"):
            owner = given.get("for", self.open[-1][1].get("class", "all"))
            given["title"] = given.get("attr.name", given.get("title", ""))
            given["for"] = owner
            for kind in ("node", "edge") if owner == "all" else (owner,):
                self.titles[kind, given.get("id", "")] = given["title"]
        elif tag == "graph" and len(self.open) == 1:
            self.graphs += 1
            default = given.get("edgedefault", given.get("defaultedgetype"))
            self.directed_by_default = default == "directed"
        elif tag == "hyperedge":
            raise InputError(f"{self.name} has hyperedges. Replace them with edges between pairs.")
        self.open.append((tag, given))

    def end(self, _: str) -> None:
        tag, given = self.open.pop()
        if tag == "data":
            self._value(given.get("key", ""), "".join(self.text).strip())
        elif tag == "default":
            declared = self.open[-1][1]
            for kind, defaults in self.defaults.items():
                if declared.get("for") in (kind, "all"):
                    defaults[declared.get("title", "")] = "".join(self.text).strip()

    def _edge(self, given: dict[str, str]) -> None:
        self.sources.append(given.pop("source", None))
        self.targets.append(given.pop("target", None))
        given.pop("id", None)
        stated = given.pop("directed", given.pop("type", None))
        self.directed.append(
            self.directed_by_default if stated is None else stated in ("true", "1", "directed")
        )
        self.edges.append(given)

    def _value(self, attribute: str, value: str) -> None:
        for tag, owner in reversed(self.open):
            if tag in ("node", "edge"):
                if title := self.titles.get((tag, attribute), attribute):
                    self._set(owner, title, value)
                return

    def _set(self, node: dict[str, str], title: str, value: str) -> None:
        # A dynamic graph gives a value for each period. Keeping them all makes a non-number,
        # which is refused if it is ever asked for.
        known = node.get(title, value) if title not in ("id", "label") else value
        node[title] = value if known == value else f"{known[:60]} then {value}"

    def listing(self) -> Listing:
        if self.graphs != 1:
            raise InputError(f"{self.name} holds {self.graphs} graphs. Save one to a file.")
        attributes = node_attributes([self.defaults["node"] | one for one in self.nodes], self.name)
        data = edge_data([self.defaults["edge"] | one for one in self.edges], self.name)
        if "weight" in data:  # GEXF leaves out a weight of 1
            data["weight"] = ["1" if weight is None else weight for weight in data["weight"]]
        ids = texts(self.ids)
        if "id" in attributes and attributes["id"].equals(ids):
            del attributes["id"]
        return Listing(
            self.name,
            texts(self.sources),
            texts(self.targets),
            np.array(self.directed, dtype=bool),
            ids,
            attributes,
            edge_data=data,
        )
