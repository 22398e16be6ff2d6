"""Times Subcool beside its Python peers, on the same inputs and cores, and prints the ratios as Markdown."""

import argparse
import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path
from typing import get_args

from . import cases
from .case import Case, Comparison, Size
from .product import Product

HEADER = ("work", "input", "interface", "Subcool", "peer", "peer's time", "ratio", "CPU ratio", "results")


def all_cases() -> dict[str, Case]:
    modules = (importlib.import_module(f"{cases.__name__}.{it.name}") for it in pkgutil.iter_modules(cases.__path__))
    return {case.name: case for module in modules for case in getattr(module, "CASES", ())}


def cells(case: Case, found: Comparison) -> tuple[str, ...]:
    ratio = found.peer.seconds / found.ours.seconds
    # The operating system counts CPU time in steps of 10 ms.
    cpu_ratio = f"{found.peer.cpu_seconds / found.ours.cpu_seconds:.1f}×" if found.ours.cpu_seconds > 0.05 else ""
    return (
        case.name,
        found.input,
        found.interface,
        f"{found.ours.seconds:.3g} s",
        case.peer,
        f"{found.peer.seconds:.3g} s",
        f"{ratio:.1f}×" + ("" if ratio >= case.required_ratio else f" (short of {case.required_ratio:g}×)"),
        cpu_ratio,
        found.evidence if found.agrees else f"DISAGREE: {found.evidence}",
    )


def print_row(row: tuple[str, ...]) -> None:
    print(f"| {' | '.join(row)} |", flush=True)


def main() -> int:
    known = all_cases()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(known)}; default: all")
    parser.add_argument("--bin", type=Path, required=True, help="a release build of subcool")
    parser.add_argument("--size", action="append", choices=get_args(Size), help="may be repeated; default: all")
    parser.add_argument("--seed", type=int, default=0, help="picks the inputs")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(known):
        parser.error(f"no case is called {', '.join(unknown)}")

    print_row(HEADER)
    print_row(("---",) * len(HEADER))
    all_agree = True
    for case in (known[name] for name in options.cases or known):
        for size in options.size or get_args(Size):
            with tempfile.TemporaryDirectory() as folder:
                for found in case.run(Product(options.bin.resolve(), Path(folder), options.seed), size):
                    if isinstance(found, str):
                        print_row((case.name, *[""] * (len(HEADER) - 2), found))
                    else:
                        print_row(cells(case, found))
                        all_agree &= found.agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
