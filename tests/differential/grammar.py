"""Reads kinds.yaml, and draws random objects from its grammars."""

from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import yaml

Json = Any
RARELY = 0.02


@dataclass(frozen=True)
class Choice:
    rule: str
    options: list[Json]


@dataclass(frozen=True)
class Kind:
    kind: str
    plural: str
    versions: list[str]
    object: Json
    subresources: list[str] = field(default_factory=list)
    clustered: bool = False
    crd: str = ""
    weight: int = 1
    since: str = ""


@dataclass(frozen=True)
class Grammar:
    kinds: list[Kind]
    metadata: Json
    crds: dict[str, Json]


class GrammarLoader(yaml.SafeLoader):
    """Reads the tags !one, !some and !rare."""


def read_choice(loader: GrammarLoader, rule: str, node: yaml.SequenceNode) -> Choice:
    return Choice(rule, loader.construct_sequence(node, deep=True))


yaml.add_multi_constructor("!", read_choice, GrammarLoader)


def load_grammar(release: str) -> Grammar:
    data = yaml.load(Path(__file__).with_name("kinds.yaml").read_text(), GrammarLoader)
    kinds = [Kind(**kind) for kind in data["kinds"] if kind.get("since", "") <= release]
    return Grammar(kinds, data["metadata"], data["crds"])


def draw(random: Random, rule: Json, presence: float = 0.5) -> Json:
    """A fresh value, in which each optional key appears with the chance `presence`."""
    if isinstance(rule, dict):
        return {
            key.removesuffix("~"): draw(random, inner, presence)
            for key, inner in rule.items()
            if not key.endswith("~") or random.random() < presence
        }
    if isinstance(rule, list):
        return [draw(random, item, presence) for item in rule]
    if not isinstance(rule, Choice):
        return rule
    options = rule.options
    if rule.rule == "some":
        count = 0 if random.random() < 0.1 else random.randint(1, len(options))
        return draw(random, random.sample(options, count), presence)
    if rule.rule == "rare":
        options = options[1:] if random.random() < RARELY else options[:1]
    return draw(random, random.choice(options), presence)
