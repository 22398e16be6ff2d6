"""Matplotlib figures of results. Matplotlib is slow to import, so that waits for the first figure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from subcool._errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SENSORS_SHOWN = 4
_MEASURED, _EXPECTED, _FAULT, _UNJUDGED = "#1f5fa8", "#6b7280", "#c2410c", "#e5e7eb"


def detection(rows: pd.DataFrame, units: list[dict[str, Any]], sensors: list[str] | None, name: str | None) -> Figure:
    unit = _chosen(units, name)
    incidents = unit["findings"]["incidents"]
    if len(units) > 1:
        rows = rows[rows["unit"] == unit["unit"]]
    rows = _in_order(rows)
    symptoms = {it["sensor"]: it["unit"] for incident in reversed(incidents) for it in incident["symptoms"]}
    modelled = [column.removeprefix("expected_") for column in rows if column.startswith("expected_")]
    if sensors is None:
        sensors = [sensor for sensor in dict.fromkeys([*symptoms, *modelled]) if sensor in rows][:_SENSORS_SHOWN]
    if unknown := [sensor for sensor in sensors if sensor not in rows]:
        raise InputError(f"the rows have no {', '.join(unknown)}; they have {', '.join(modelled) or 'no sensors'}")

    figure, panels = _figure(len(sensors) + 1, height=1.8)
    is_judged = rows["state"].isin(["normal", "fault"])
    for sensor, panel in zip(sensors, panels, strict=False):
        # Readings of a machine that is off or starting would hide the rest.
        _sensor(panel, rows[is_judged | (rows["state"] == "learning")], sensor)
        panel.set_ylabel(_plain(sensor.replace("_", "\n") + (f"\n({symptoms[sensor]})" if sensor in symptoms else "")))
    beliefs = panels[-1]
    beliefs.fill_between(rows.index, 0, 1, where=~is_judged, step="post", color=_UNJUDGED, lw=0, label="not judged")
    beliefs.plot(rows.index, rows["belief_fault"], ".", markersize=2, color=_FAULT)
    beliefs.set(ylabel="belief in\na fault", ylim=(-0.05, 1.05), xlabel="time (UTC)" if "time" in rows else "row")
    for incident in incidents:
        start, end = incident["start_time"], incident.get("end_time") or incident["last_evidence_time"]
        for panel in panels:
            panel.axvspan(pd.Timestamp(start), pd.Timestamp(end), color=_FAULT, alpha=0.08, lw=0)
    faults = ", ".join(dict.fromkeys(incident["fault"] for incident in incidents))
    figure.suptitle(_plain(f"{unit['unit']}: {unit['status']}" + (f" ({faults})" if faults else "")).replace("_", " "))
    shown = {
        label: handle for panel in panels for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(shown.values(), shown.keys(), loc="outside lower center", ncols=4, markerscale=4, frameon=False)
    return figure


def training(candidates: pd.DataFrame) -> Figure:
    figure, (panel,) = _figure()
    if len(candidates):
        colours = [_MEASURED if weight > 0 else _EXPECTED for weight in candidates["weight"]]
        panel.barh(range(len(candidates)), candidates["mean_recall"], color=colours, tick_label=candidates["name"])
    panel.set(xlim=(0, 1), xlabel="mean recall on held-out folds; the blue ones are in the model")
    return figure


def diagnosis(rows: pd.DataFrame) -> Figure:
    figure, (panel,) = _figure()
    rows = _in_order(rows).dropna(subset="diagnosis")
    names = rows["diagnosis"].map(_plain)
    dots = panel.scatter(rows.index, names, c=rows["confidence"], vmin=0, vmax=1, marker="|")
    figure.colorbar(dots, label="confidence")
    return figure


def embedding(rows: pd.DataFrame, label: str | None) -> Figure:
    figure, (panel,) = _figure()
    for name, group in _by_label(rows, label):
        panel.scatter(group["x1"], group["x2"], s=6, label=name)
    panel.set(xlabel="x1", ylabel="x2")
    if label in rows:
        figure.legend(loc="outside right upper", markerscale=2, frameon=False)
    return figure


def augmentation(rows: pd.DataFrame, label: str | None, x: str | None, y: str | None) -> Figure:
    figure, (panel,) = _figure()
    sensors = list(rows.select_dtypes("number"))
    x, y = x or sensors[0], y or sensors[1 % len(sensors)]
    for index, (name, group) in enumerate(_by_label(rows, label)):
        real, generated = (group[group["origin"] == origin] for origin in ("real", "generated"))
        panel.scatter(generated[x], generated[y], s=4, alpha=0.25, lw=0, color=f"C{index}")
        panel.scatter(real[x], real[y], s=18, color=f"C{index}", edgecolors="black", lw=0.4, zorder=2, label=name)
    panel.set(xlabel=_plain(x), ylabel=_plain(y), title="real rows are outlined")
    if label in rows:
        figure.legend(loc="outside right upper", frameon=False)
    return figure


def _figure(panels: int = 1, height: float = 5) -> tuple[Figure, list[Axes]]:
    from matplotlib import pyplot

    size = (10, 1 + height * panels)
    figure, axes = pyplot.subplots(panels, sharex=True, squeeze=False, figsize=size, layout="constrained")
    # A notebook would show it twice: once as open, and once as the cell's value.
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)
    return figure, list(axes[:, 0])


def _sensor(panel: Axes, rows: pd.DataFrame, sensor: str) -> None:
    if f"expected_{sensor}" in rows:
        panel.plot(rows.index, rows[f"expected_{sensor}"], ".", markersize=2, color=_EXPECTED, label="expected")
    panel.plot(rows.index, rows[sensor], ".", markersize=2, color=_MEASURED, label="measured")


def _chosen(units: list[dict[str, Any]], name: str | None) -> dict[str, Any]:
    if name is None:
        return next((unit for unit in units if unit["findings"]["incidents"]), units[0])
    for unit in units:
        if unit["unit"] == name:
            return unit
    raise InputError(f"there is no unit {name!r}; `units` lists them")


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Indexed by time or, with none, by position."""
    if "time" not in rows:
        return rows.reset_index(drop=True)
    return rows.dropna(subset="time").set_index("time", drop=False).sort_index()


def _by_label(rows: pd.DataFrame, label: str | None) -> list[tuple[str, pd.DataFrame]]:
    if label not in rows:
        return [("", rows)]
    return [(_plain(name), group) for name, group in rows.groupby(label, dropna=False)]


def _plain(text: object) -> str:
    """Matplotlib would take text between dollar signs for a formula."""
    return str(text).replace("$", r"\$")
