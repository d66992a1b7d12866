"""The optional packages, and what to say when one is missing."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from symbayes.kernel.errors import Unsupported


def require(module: str, extra: str, purpose: str) -> Path:
    """The folder of a package that an extra installs."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise missing(extra, purpose)
    return Path(spec.origin).parent


def missing(extra: str, purpose: str) -> Unsupported:
    mend = f'In your clone of symbayes, run: pip install ".[{extra}]"'
    return Unsupported(f"the {extra} extra is needed for {purpose}, and is not installed", mend)
