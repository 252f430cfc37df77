"""Random edits of JSON values, from which patches and faulty bodies are made."""

import copy
from collections.abc import Iterator
from random import Random

from grammar import Json

Place = tuple[str | int, ...]
# What identifies an item, in the lists that kinds.yaml has.
MERGE_KEYS = ("uid", "containerPort", "port", "type", "name")
WRONG_VALUES: list[Json] = [None, 7, "text", True, [], {}, ["p"], {"k": "v"}]


def places(value: Json, prefix: Place = ()) -> Iterator[Place]:
    """Every place inside `value`, parents first."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*prefix, key)
        yield from places(child, (*prefix, key))


def at(value: Json, place: Place) -> Json:
    for key in place:
        value = value[key]
    return value


def merge_key(item: Json) -> str | None:
    return next((key for key in MERGE_KEYS if key in item), None) if isinstance(item, dict) else None


def thinned(random: Random, value: Json, nulls: float = 0.0) -> Json:
    """A part of `value`, with some members set to null. List items keep their keys, and owners stay whole."""
    if isinstance(value, list):
        return [
            item if (key := merge_key(item)) in (None, "uid") else {**thinned(random, item, nulls), key: item[key]}
            for item in value
        ]
    if not isinstance(value, dict) or not value:
        return value
    kept = random.sample(sorted(value), min(len(value), random.choice((1, 1, 2, 3))))
    nulled = [key for key in kept if random.random() < (nulls / 10 if key == "metadata" else nulls)]
    return {key: None if key in nulled else thinned(random, value[key], nulls) for key in kept}


def overlaid(base: Json, top: Json) -> Json:
    """As a merge patch."""
    if not isinstance(base, dict) or not isinstance(top, dict):
        return top
    merged = {**base, **{key: overlaid(base.get(key), value) for key, value in top.items()}}
    return {key: value for key, value in merged.items() if value is not None or key not in top}


def with_directives(random: Random, value: Json) -> Json:
    """`value` with the directives of a strategic merge patch strewn in."""
    if not isinstance(value, dict):
        return value
    result: dict[str, Json] = {}
    for key, child in value.items():
        result |= list_patch(random, key, child) if isinstance(child, list) else {key: with_directives(random, child)}
    roll = random.random()
    if roll < 0.03:
        result["$patch"] = random.choice(("replace", "delete"))
    elif roll < 0.05:
        result["$retainKeys"] = sorted(value)
    return result


def list_patch(random: Random, name: str, items: list[Json]) -> dict[str, Json]:
    key = merge_key(items[0]) if items else None
    if key is None or not all(key in item for item in items):
        scalars = all(isinstance(item, str) for item in items)
        prefix = random.choice(("", "", "$deleteFromPrimitiveList/", "$setElementOrder/")) if scalars else ""
        return {prefix + name: items}
    deleted = [item for item in items if random.random() < 0.2]
    kept = [item for item in items if item not in deleted]
    edits = [with_directives(random, item) for item in kept if random.random() < 0.8]
    edits += [{"$patch": "delete", key: item[key]} for item in deleted]
    if random.random() < 0.07:
        edits.append({"$patch": "replace"})
    order = {f"$setElementOrder/{name}": [{key: item[key]} for item in kept]} if random.random() < 0.4 else {}
    return {name: edits, **order}


def pointer(place: Place) -> str:
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in place)


def has(value: Json, place: Place) -> bool:
    try:
        return isinstance(at(value, place), (dict, list))
    except (LookupError, TypeError):
        return False


def json_operation(random: Random, current: Json, other: Json) -> Json:
    """One operation on `current`, which mostly applies; new values come from `other`."""
    verb = random.choice(("add", "add", "add", "replace", "replace", "remove", "remove", "test", "move", "copy"))
    if verb in ("add", "replace"):
        place = random.choice([p for p in places(other) if has(current, p[:-1]) or random.random() < 0.05])
        if isinstance(place[-1], int) and random.random() < 0.4:
            return {"op": verb, "path": pointer((*place[:-1], random.choice(("-", -1)))), "value": at(other, place)}
        return {"op": verb, "path": pointer(place), "value": at(other, place)}
    existing = list(places(current))
    place = random.choice(existing)
    if verb == "remove":
        return {"op": verb, "path": pointer(place)}
    if verb == "test":
        return {"op": verb, "path": pointer(place), "value": at(current, place) if random.random() < 0.8 else None}
    sibling = random.choice([p for p in existing if p[:-1] == place[:-1]])
    return {"op": verb, "from": pointer(place), "path": pointer(sibling)}


def damaged(random: Random, body: Json) -> Json:
    """`body` with one value of the wrong type, one missing, or one unknown field."""
    body = copy.deepcopy(body)
    candidates = list(places(body))
    if not candidates:
        return random.choice(WRONG_VALUES)
    place = random.choice(candidates)
    parent, roll = at(body, place[:-1]), random.random()
    if roll < 0.35 and isinstance(parent, dict):
        parent["bogus"] = "p"
    elif roll < 0.6:
        del parent[place[-1]]
    else:
        parent[place[-1]] = random.choice(WRONG_VALUES)
    return body
