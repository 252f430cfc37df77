"""Certificates for tests, made by the openssl command."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Pair:
    certificate: Path
    key: Path


def issue(stem: Path, subject: str, issuer: Pair | None = None, names: str = "IP:127.0.0.1") -> Pair:
    """Writes STEM.crt and STEM.key. With no issuer it is an authority."""
    pair = Pair(stem.with_suffix(".crt"), stem.with_suffix(".key"))
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    command += ["-subj", subject, "-out", str(pair.certificate), "-keyout", str(pair.key)]
    if issuer:
        command += ["-CA", str(issuer.certificate), "-CAkey", str(issuer.key)]
        command += ["-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={names}"]
    subprocess.run(command, check=True, capture_output=True)
    return pair
