"""Writes tables/*.csv and tests/reference.csv from CoolProp: `pip install CoolProp`, then run this file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import CoolProp.CoolProp as cp

KELVIN = 273.15
COLDEST = -60
# The heat capacity of the vapour is the mean over this many kelvin of superheat.
SUPERHEAT = 25.0
HEADER = "temp,bubble_pressure,dew_pressure,liquid_enthalpy,vapour_enthalpy,vapour_density,vapour_heat"


@dataclass(frozen=True)
class Fluid:
    name: str
    coolprop_name: str
    # In °C, a few kelvin short of the critical point, where the curves turn too sharply to interpolate.
    hottest: int


FLUIDS = [
    Fluid("R134a", "R134a", 98),
    Fluid("R410A", "R410A", 69),
    Fluid("R32", "R32", 76),
    Fluid("R22", "R22", 93),
    Fluid("R407C", "R407C", 82),
    Fluid("R454B", "R454B.mix", 74),
    Fluid("R1234ze", "R1234ze(E)", 106),
    Fluid("R513A", "R513A.mix", 90),
]


def saturated(state: cp.AbstractState, temp: float) -> list[float]:
    """One row of HEADER, in °C, kPa, kJ/kg, kg/m³ and kJ/(kg K)."""
    state.unspecify_phase()
    state.update(cp.QT_INPUTS, 0, temp + KELVIN)
    bubble, liquid_enthalpy = state.p(), state.hmass()
    state.update(cp.QT_INPUTS, 1, temp + KELVIN)
    dew, vapour_enthalpy, density = state.p(), state.hmass(), state.rhomass()
    state.specify_phase(cp.iphase_gas)
    state.update(cp.PT_INPUTS, dew, temp + KELVIN + SUPERHEAT)
    vapour_heat = (state.hmass() - vapour_enthalpy) / SUPERHEAT
    return [temp, bubble / 1e3, dew / 1e3, liquid_enthalpy / 1e3, vapour_enthalpy / 1e3, density, vapour_heat / 1e3]


def write(path: Path, header: str, rows: Iterable[Iterable[str | float]]) -> None:
    lines = (",".join(cell if isinstance(cell, str) else f"{cell:.6g}" for cell in row) for row in rows)
    version = cp.get_global_param_string("version")
    path.write_text("\n".join([f"# From CoolProp {version} by generate_tables.py", header, *lines, ""]))


def main() -> None:
    folder = Path(__file__).parent
    reference: list[list[str | float]] = []
    for fluid in FLUIDS:
        state = cp.AbstractState("HEOS", fluid.coolprop_name)
        if len(state.fluid_names()) > 1:
            # Without the envelope's starting values, the solver fails for a blend at some high temperatures.
            state.build_phase_envelope("")
        nodes = range(COLDEST, fluid.hottest + 1)
        write(folder / "tables" / f"{fluid.name}.csv", HEADER, (saturated(state, temp) for temp in nodes))
        # Linear interpolation is worst half-way between two nodes, and at the ends of the table.
        between = [node + 0.5 for node in [*nodes[:-2:6], nodes[-2]]]
        reference += [[fluid.name, *saturated(state, temp)] for temp in between]
    write(folder / "tests" / "reference.csv", f"refrigerant,{HEADER}", reference)


if __name__ == "__main__":
    main()
