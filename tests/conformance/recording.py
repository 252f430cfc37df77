"""The answers of a file's cases in each release, as NAME.recorded.json holds them."""

import json
from pathlib import Path
from typing import Any

Json = Any
RELEASES = ("1.34", "1.35", "1.36", "1.37")


def same(left: Json, right: Json) -> bool:
    """Compares as JSON text, since Python holds that True == 1."""
    return json.dumps(left, sort_keys=True) == json.dumps(right, sort_keys=True)


class Recording:
    """An entry holds from its release until the next entry of its case, which has null for each answer that stays."""

    def __init__(self, cases: Path) -> None:
        self.path = cases.with_suffix(".recorded.json")
        stored = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.answers: dict[str, dict[str, list[Json]]] = {}
        for key, entry in stored.items():
            name, _, since = key.partition(" @")
            by_release = self.answers.setdefault(name, {})
            before = by_release.get(since, entry)
            answers = [old if new is None else new for old, new in zip(before, entry, strict=True)]
            by_release.update({release: answers for release in RELEASES if release >= since})

    def get(self, name: str, release: str) -> list[Json] | None:
        return self.answers.get(name, {}).get(release)

    def put(self, name: str, release: str, answers: list[Json]) -> None:
        """Later releases follow, for as long as they agreed with this one."""
        by_release = self.answers.setdefault(name, {})
        old = by_release.get(release)
        for later in RELEASES[RELEASES.index(release) :]:
            held = by_release.get(later)
            if held is not None and len(held) == len(answers) and not same(held, old):
                break
            by_release[later] = answers

    def write(self, names: list[str]) -> None:
        """Keeps these cases, with one answer a line."""
        entries = []
        for name in names:
            before: list[Json] = []
            for release, answers in sorted(self.answers.get(name, {}).items()):
                if same(answers, before):
                    continue
                key = name if release == RELEASES[0] else f"{name} @{release}"
                lines = (
                    " null" if same(answers[i : i + 1], before[i : i + 1]) else f" {json.dumps(answer)}"
                    for i, answer in enumerate(answers)
                )
                entries.append(f"{json.dumps(key)}: [\n" + ",\n".join(lines) + "\n]")
                before = answers
        self.path.write_text("{\n" + ",\n".join(entries) + "\n}\n")
