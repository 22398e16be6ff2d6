"""What a benchmark is, and what it reports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from .product import Product
from .timing import Timing

Size = Literal["small", "usual", "large"]


@dataclass(frozen=True)
class Comparison:
    """One input through one interface, beside the peer."""

    input: str
    interface: str
    ours: Timing
    peer: Timing
    # Whether the two results agree, or ours is as good; `evidence` gives the figures.
    agrees: bool
    evidence: str


@dataclass(frozen=True)
class Case:
    """A kind of work. Besides comparisons, `run` may yield a figure that has no peer, as a sentence."""

    name: str
    peer: str
    required_ratio: float
    run: Callable[[Product, Size], Iterator[Comparison | str]]
