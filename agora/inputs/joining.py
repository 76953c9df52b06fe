"""Joins a graph to what its node attributes and an agents table say of its agents."""

from dataclasses import replace

import numpy as np

from agora.core.arrays import Array, Floats, Ints
from agora.core.graph import Graph
from agora.errors import InputError, suggest
from agora.inputs.agents import Agents
from agora.inputs.cells import texts
from agora.inputs.ids import positions
from agora.inputs.names import OTHER_NAMES, TRAITS, key
from agora.inputs.population import WAVES, Population
from agora.inputs.profiles import of_attribute
from agora.inputs.scale import rescale
from agora.inputs.values import to_numbers
from agora.inputs.wording import counted, some


def attribute_names(graph: Graph, column: str | None) -> dict[str, str]:
    """The node attribute that holds each quantity, where one does."""
    titles = {key(title): title for title in graph.attributes}
    wanted = {"opinion": key(column or "opinion")} | {trait: trait for trait in TRAITS}
    return {quantity: titles[name] for quantity, name in wanted.items() if name in titles}


def join(
    graph: Graph, table: Agents | None, population: Population
) -> tuple[Graph, dict[str, Floats], list[str]]:
    """The graph with its profiles, each quantity that the data gives, and notes."""
    column, scale = population.column, population.scale
    found: dict[str, tuple[Floats, str]] = {}
    notes: list[str] = []
    from_table: dict[str, Array] = {}
    if table:
        rows, matched = _match(table, graph)
        found = {quantity: (cells[rows], table.name) for quantity, cells in table.values.items()}
        from_table = {name: cells[rows] for name, cells in table.texts.items()}
        notes += [*table.notes, *matched]
    used = {
        name: title for name, title in attribute_names(graph, column).items() if name not in found
    }
    for quantity, title in used.items():
        cells, origin = graph.attributes[title], f"the node attribute '{title}'"
        numeric = cells.dtype.kind in "fiub"
        found[quantity] = (
            cells.astype(float) if numeric else to_numbers(texts(cells), origin),
            origin,
        )
        notes.append(f"Read {quantity} from {origin}.")
    wanted = {*OTHER_NAMES, *map(key, (*used.values(), *population.profile))}
    unused = [title for title in graph.attributes if key(title) not in wanted]
    if unused and not graph.synthetic:
        cure = "" if "opinion" in found else " To take opinions from one, set population.column."
        notes.append(f"Unused node attributes, which are not stored: {some(unused, 8)}.{cure}")
    for quantity, (cells, origin) in found.items():
        _check(graph, quantity, cells, origin)
    values = {quantity: cells for quantity, (cells, _) in found.items()}
    if "opinion" in found:
        values["opinion"] = rescale(values["opinion"], scale, found["opinion"][1])
        if scale not in (None, "-1:1"):
            notes.append(f"Opinions were mapped from {scale} to -1..1.")
    elif column and graph.attributes and not graph.synthetic:
        raise InputError(
            f"The nodes have no attribute '{column}'. {suggest(column, graph.attributes)}"
        )
    profiles = {
        name: from_table[name] if name in from_table else _attribute(graph, name, table)
        for name in population.profile
    }
    for name in (name for name, cells in profiles.items() if not cells.any()):
        notes.append(f"The profile's column '{name}' is empty for every agent.")
    if table and table.later is not None:
        later = _on_the_same_scale(table.later[rows], found["opinion"][0], scale, table.name)
        waves = dict(zip(WAVES, (values["opinion"], later), strict=True))
        graph = replace(graph, attributes={**graph.attributes, **waves})
        notes.append(
            f"The later wave has opinions of {np.isfinite(later).sum():,} of the "
            f"{counted(graph.size, 'agent')}."
        )
    return replace(graph, profiles=profiles) if profiles else graph, values, notes


def _on_the_same_scale(later: Floats, first: Floats, scale: str | None, name: str) -> Floats:
    if not (seen := ~np.isnan(later)).any():
        raise InputError(
            f"In {name}, no agent has an opinion in the later wave that follows its first one."
        )
    if scale == "minmax":  # of the first wave, so that scoring never changes the start
        return 2 * (later - float(first.min())) / float(np.ptp(first)) - 1
    scaled = later.copy()
    scaled[seen] = rescale(later[seen], scale or "-1:1", f"the later wave of {name}")
    return scaled


def _attribute(graph: Graph, name: str, table: Agents | None) -> Array:
    for title, values in graph.attributes.items():
        if key(title) == key(name):
            return of_attribute(values, f"the node attribute '{title}'")
    known = [*(table.header if table else ()), *graph.attributes]
    raise InputError(
        f"population.profile names '{name}', but there is no such column or node attribute. "
        + suggest(name, known)
    )


def _match(table: Agents, graph: Graph) -> tuple[Ints, list[str]]:
    """The table's row for each agent, and notes. Every agent needs one, but rows may be spare."""
    rows, notes = positions(graph.ids, table.ids), []
    for title, names in graph.attributes.items():
        if key(title) not in OTHER_NAMES:
            continue
        other = positions(np.asarray(texts(names), dtype=object), table.ids)
        if other.min() < 0 or np.bincount(other).max() > 1 or np.array_equal(other, rows):
            continue
        if rows.min() < 0:
            rows = other
            notes.append(f"{table.name} names the nodes by their '{title}'.")
        else:
            notes.append(
                f"The ids in {table.name} also fit the nodes' '{title}' in another order; that "
                "match was not used."
            )
    spare = np.delete(table.ids, rows[rows >= 0])
    unmatched = f"{counted(len(spare), 'id')} that the network lacks ({some(spare)})"
    if len(absent := graph.ids[rows < 0]):
        raise InputError(
            f"{table.name} has no row for {len(absent):,} of the network's {graph.size:,} agents "
            f"({some(absent)}){f', and has {unmatched}' if len(spare) else ''}. Give every agent "
            "a row, under the id that the network uses."
        )
    if len(spare):
        notes.append(f"{table.name} has {unmatched}; they are left out.")
    return rows, notes


def _check(graph: Graph, quantity: str, values: Floats, origin: str) -> None:
    if len(missing := graph.ids[np.isnan(values)]):
        raise InputError(
            f"There is no {quantity} in {origin} for {counted(len(missing), 'agent')} "
            f"({some(missing)}). Fill in the values, or remove those agents from the network."
        )
    if quantity != "opinion" and len(outside := graph.ids[(values < 0) | (values > 1)]):
        raise InputError(
            f"The {quantity} in {origin} is outside 0..1 for {counted(len(outside), 'agent')} "
            f"({some(outside)}), and runs from {values.min():g} to {values.max():g}. Rescale it."
        )
