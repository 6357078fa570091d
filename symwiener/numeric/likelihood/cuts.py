"""From windows to panels on which the likelihood integrand is smooth."""

import numpy as np

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.likelihood.edges import Listed, nudge
from symwiener.numeric.likelihood.panels import Panels
from symwiener.numeric.likelihood.windows import Windows


def as_panels(windows: Windows, m: Array) -> Panels:
    """The windows as offsets, in which the limits of a narrow v are not rounded."""
    anchor = 0.5 * (windows.lo + windows.hi)
    centre, radius = m[windows.owner], windows.radius
    lo = np.where(windows.lo == centre - radius, centre - anchor - radius, windows.lo - anchor)
    hi = np.where(windows.hi == centre + radius, centre - anchor + radius, windows.hi - anchor)
    return Panels(windows.owner, anchor, lo, hi, np.ones(lo.size))


def spans(windows: Windows, count: int, scale: float) -> Panels:
    """For each sample, one panel that holds all its windows, and any edge at their ends."""
    lo, hi = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lo, windows.owner, windows.lo - 8 * nudge(windows.lo, scale))
    np.maximum.at(hi, windows.owner, windows.hi + 8 * nudge(windows.hi, scale))
    return Panels(np.arange(count), np.zeros(count), lo, np.maximum(lo, hi), np.ones(count))


def at_cusps(panels: Panels, rows: Indices, cusps: list[Array]) -> Panels:
    """Divide panel `rows[i]` at entry i of each array."""
    if not cusps:
        return panels
    rows = np.tile(rows, len(cusps))
    return panels.cut(rows, np.concatenate(cusps) - panels.anchor[rows])[0]


def at_edges(panels: Panels, edges: Listed) -> Panels:
    """Divide the panels at the edges listed in each. Of a run, only the listed steps remain."""
    parts, start = panels.cut(edges.interval, edges.z - panels.anchor[edges.interval])
    step, copies = np.append(edges.step, 0)[start], np.append(edges.copies, 1)[start]
    return parts._replace(hi=np.where(step > 0, parts.lo + step, parts.hi), copies=copies)


def without_slivers(panels: Panels, count: int, scale: float) -> Panels:
    """A window that ends at a jump overshoots it by a sliver, which is on neither side."""
    widest, width = np.zeros(count), panels.hi - panels.lo
    np.maximum.at(widest, panels.owner, width)
    sliver = np.minimum(4 * nudge(panels.anchor + panels.lo, scale), 1e-6 * widest[panels.owner])
    return panels.take(width > sliver)
