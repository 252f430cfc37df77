"""Seeded Secret values in many shapes, and a search for any trace of them."""

import base64
import json
import random
import string

# This much of a canary is a leak.
WINDOW = 7


class Canaries:
    """Each value holds random words that nothing else does."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.traces: set[str] = set()

    def word(self, alphabet: str = string.ascii_letters + string.digits, length: int = 20) -> str:
        word = "".join(self.random.choices(alphabet, k=length))
        for start in range(length - WINDOW + 1):
            part = word[start : start + WINDOW].encode()
            self.traces |= {part.decode(), part.hex(), " ".join(map(str, part))}
        # In base64, at each of its three alignments.
        for start in range(length - 5):
            self.traces.add(base64.b64encode(word[start : start + 6].encode()).decode())
        return word

    def values(self) -> dict[str, str]:
        word = self.word
        return {
            "plain": word(),
            "letters": word(string.ascii_lowercase, 11),
            "digits": word("123456789", 12),
            "phrase": f'{word()} "{word()}" <é&\'> \\{word()}/+%41\n',
            "pem": f"-----BEGIN KEY-----\n{word(length=64)}\n{word(length=30)}==\n-----END KEY-----\n",
            "url": f"postgres://app:{word()}@db.example.com/app",
            "document": json.dumps({"auths": {"example.com": {"password": word()}}}),
        }

    def found_in(self, text: str) -> list[str]:
        """A few traces, each with the text around it."""
        places = sorted(at for trace in self.traces if (at := text.find(trace)) >= 0)
        return [text[max(at - 80, 0) : at + 40] for at in places[:3]]
