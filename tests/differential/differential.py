"""Sends random request sequences to reckon and to the reference, and shrinks what they disagree on.

docs/conformance.md gives the method. `run`, beside this file, starts the reference and calls this.
"""

import argparse
import json
import math
import secrets
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import conform
from author import Author
from conform import Json, Server
from grammar import Grammar, Kind, load_grammar
from known import known_reason
from served import serve
from shrink import shrink
from trial import Disagreement, Servers, Side, Trial, replay

STEPS_PER_CASE = 40
# The reference's answer can depend on the clock and on the order of a Go map.
CONFIRMATIONS = 10


def as_case(name: str, kind: Kind, steps: list[Json]) -> str:
    """In the format of tests/conformance/cases."""
    text = json.dumps(steps)
    lines = [f"- name: {json.dumps(name)}", "  managedFields: true"]
    lines += [f"  crds: [{kind.crd}]"] if kind.crd else []
    lines.append("  steps:")
    for step in steps:
        used = f"${{{step.get('as')}." in text
        lines.append("  - " + json.dumps({key: value for key, value in step.items() if key != "as" or used}))
    return "\n".join(lines)


class Campaign:
    def __init__(self, options: argparse.Namespace, servers: Servers, grammar: Grammar) -> None:
        self.options, self.servers, self.grammar = options, servers, grammar
        self.kinds = [kind for kind in grammar.kinds if not options.kind or kind.kind in options.kind]
        self.lock = threading.Lock()
        self.codes: Counter[int] = Counter()
        self.failures: Counter[str] = Counter()
        self.excused: Counter[str] = Counter()
        self.reworded = self.cases = 0
        self.deadline = time.monotonic() + options.seconds

    def play_case(self, number: int) -> None:
        if time.monotonic() > self.deadline:
            return
        random = Random(f"{self.options.seed} {number}")
        kind = random.choices(self.kinds, [kind.weight for kind in self.kinds])[0]
        author, trial = Author(self.grammar, kind, random), Trial(self.servers)
        found = None
        try:
            for remaining in reversed(range(STEPS_PER_CASE)):
                step = (None if remaining else author.closing_watch()) or author.next_step()
                found = self.count(trial, trial.play(step))
                if found is not None:
                    break
                if trial.last_answer is not None:
                    author.observe(step, trial.last_answer["code"], trial.last_answer["body"])
        finally:
            trial.close()
        with self.lock:
            self.cases += 1
        if found is not None:
            self.investigate(f"seed {self.options.seed}, case {number}", kind, trial.steps, found)

    def count(self, trial: Trial, found: Disagreement | None) -> Disagreement | None:
        """Gives back a disagreement that ends the case."""
        with self.lock:
            if trial.last_answer is not None:
                self.codes[trial.last_answer["code"]] += 1
            if found is not None and found.only_wording and not self.options.wording:
                self.reworded += 1
                return None
        return found

    def investigate(self, name: str, kind: Kind, steps: list[Json], found: Disagreement) -> None:
        signature = found.signature()

        def again(candidate: list[Json]) -> Disagreement | None:
            return replay(self.servers, candidate, lambda other: other.signature() == signature)

        repeats = CONFIRMATIONS if self.options.shrink else 0
        excuse = known_reason(steps, found)
        if excuse is None and signature not in self.failures and not all(again(steps) for _ in range(repeats)):
            excuse = f"did not recur: {signature}"
        if excuse is None and signature not in self.failures and self.options.shrink:
            steps = shrink(steps, lambda candidate: again(candidate) is not None)
            found = again(steps) or found
            excuse = known_reason(steps, found)
        with self.lock:
            (self.excused if excuse else self.failures)[excuse or signature] += 1
            if excuse or self.failures[signature] > 1:
                return
        difference = conform.first_difference({"steps": steps[-1:]}, [found.reference], [found.reckon])
        print(f"FAIL {signature}\n{as_case(name, kind, steps)}\n" + difference.split("\n", 1)[1], flush=True)

    def rounds(self) -> Iterator[Sequence[int]]:
        """The cases to play, in batches, so that which ones run does not depend on the threads' timing."""
        if self.options.case:
            yield self.options.case
            return
        started = 0
        while (missing := self.options.requests - self.codes.total()) > 0 and time.monotonic() < self.deadline:
            cases = range(started, started + math.ceil(missing / STEPS_PER_CASE))
            yield cases
            started = cases.stop

    def run(self) -> int:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            for cases in self.rounds():
                list(pool.map(self.play_case, cases))
        print(f"{self.codes.total()} requests in {self.cases} cases; codes: {dict(sorted(self.codes.items()))}")
        print(f"{self.reworded} answers differed only in wording")
        for label, counts in (("skipped", self.excused), ("failed", self.failures)):
            for reason, count in counts.most_common():
                print(f"{count:6} {label}: {reason}")
        failed, skipped = self.failures.total(), self.excused.total()
        print(f"{self.codes.total() - failed - skipped} passed, {failed} failed, {skipped} skipped")
        return 1 if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", required=True, type=Path, help="its kubeconfig; it must run no controllers")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--requests", type=int, default=2000, help="how many answers to compare, at least")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no case after this long")
    parser.add_argument("--case", type=int, action="append", help="only this case of the seed; may be repeated")
    parser.add_argument("--kind", action="append", help="only this kind of kinds.yaml; may be repeated")
    parser.add_argument("--wording", action="store_true", help="fail on messages and warnings too")
    parser.add_argument("--no-shrink", dest="shrink", action="store_false", help="report at once, without replays")
    parser.add_argument("--jobs", type=int, default=4, help="cases played at once")
    options = parser.parse_args()
    reference = Server.from_kubeconfig(options.reference)
    grammar = load_grammar(reference.release())
    if unknown := set(options.kind or ()) - {kind.kind for kind in grammar.kinds}:
        parser.error(f"kinds.yaml has no kind {min(unknown)}")
    with serve("--no-collect", "--kubernetes-version", reference.release()) as served:
        group = f"g{secrets.token_hex(4)}.example.com"
        servers = Servers(reference, served.server, group)
        for server in (servers.reference, servers.reckon):
            if problems := Side(server, group, grammar.crds).play():
                sys.exit(f"could not install the definitions on {server.url}: {problems}")
        return Campaign(options, servers, grammar).run()


if __name__ == "__main__":
    sys.exit(main())
