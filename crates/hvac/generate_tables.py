"""Writes tables/*.csv and tests/reference.csv for the refrigerants in src/refrigerant/list.rs.

Run it after `pip install CoolProp`.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import CoolProp.CoolProp as cp

KELVIN = 273.15
# The heat capacity of the vapour is the mean over this many kelvin of superheat.
SUPERHEAT = 25.0
HEADER = "temp,bubble_pressure,dew_pressure,liquid_enthalpy,vapour_enthalpy,vapour_density,vapour_heat"
LINE = re.compile(r'^ +(\w+): "[^"]+", "([^"]+)", (-?\d+) to (\d+),', re.MULTILINE)


def open_fluid(fluid: str) -> cp.AbstractState:
    """Takes CoolProp's name for it, or a blend by mass such as `R32 50 + R125 50`."""
    parts = [part.split() for part in fluid.split(" + ")]
    state = cp.AbstractState("HEOS", "&".join(part[0] for part in parts))
    if len(parts) > 1:
        state.set_mass_fractions([float(percent) / 100 for _, percent in parts])
    if len(state.fluid_names()) > 1:
        # Without the envelope's starting values, the solver fails for a blend at some high temperatures.
        state.build_phase_envelope("")
    return state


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
    for name, fluid, coldest, hottest in LINE.findall((folder / "src/refrigerant/list.rs").read_text()):
        state, nodes = open_fluid(fluid), range(int(coldest), int(hottest) + 1)
        write(folder / "tables" / f"{name}.csv", HEADER, (saturated(state, temp) for temp in nodes))
        # Linear interpolation is worst half-way between two nodes, and at the ends of the table.
        between = [node + 0.5 for node in [*nodes[:-2:6], nodes[-2]]]
        reference += [[name, *saturated(state, temp)] for temp in between]
    write(folder / "tests" / "reference.csv", f"refrigerant,{HEADER}", reference)


if __name__ == "__main__":
    main()
