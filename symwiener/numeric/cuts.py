"""From windows to panels on which the likelihood integrand is smooth."""

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.curve import Edges, Listed, nudge
from symwiener.numeric.panels import Panels, joined
from symwiener.numeric.windows import Noise, Windows


def as_panels(windows: Windows, m: Array) -> Panels:
    """The windows as offsets, in which the limits of a narrow v are not rounded."""
    anchor = 0.5 * (windows.lo + windows.hi)
    centre, radius = m[windows.owner], windows.radius
    lo = np.where(windows.lo == centre - radius, centre - anchor - radius, windows.lo - anchor)
    hi = np.where(windows.hi == centre + radius, centre - anchor + radius, windows.hi - anchor)
    return Panels(windows.owner, anchor, lo, hi, np.ones(lo.size))


def smooth_parts(
    panels: Panels, windows: Windows, edges: Edges | None, most: int, v: Noise, e: Noise, m: Array
) -> Panels:
    """Divide each window's panel at the sensor's edges and at the cusps of the noises."""
    cusps = ((v, m[panels.owner]), (e, windows.root))
    cuts = [(np.arange(z.size), z) for noise, z in cusps if noise.unit.has_cusp]
    whole, chosen = [panels], []
    if edges is not None:
        listed = edges.within(windows.lo, windows.hi, most)
        cuts.append((listed.interval, listed.z))
        if (listed.stride > 1).any():
            before, after, runs = _set_runs_apart(panels, listed)
            whole, chosen = [before, after], [runs]
    if not cuts:
        return panels
    rows, z = map(np.concatenate, zip(*cuts, strict=True))
    parts = joined([side.cut(rows, z - panels.anchor[rows]) for side in whole])
    # A window that ends at a jump overshoots it by a sliver, which is on neither side.
    widest = np.zeros(m.size)
    np.maximum.at(widest, parts.owner, parts.hi - parts.lo)
    sliver = np.minimum(4 * nudge(parts.anchor + parts.lo, v.std), 1e-6 * widest[parts.owner])
    return joined([parts.take(parts.hi - parts.lo > sliver), *chosen])


def _set_runs_apart(panels: Panels, edges: Listed) -> tuple[Panels, Panels, Panels]:
    """What lies before the runs of steps, what lies after them, and one step for each run."""
    is_run = edges.stride > 1
    rows, z, step = edges.interval[is_run], edges.z[is_run], edges.step[is_run]
    stride = edges.stride[is_run]
    start = z - stride // 2 * step - panels.anchor[rows]
    first, last = panels.hi.copy(), np.full(panels.hi.size, -np.inf)
    np.minimum.at(first, rows, start)
    np.maximum.at(last, rows, start + stride * step)
    return (
        panels._replace(hi=first),
        panels._replace(lo=np.clip(last, first, panels.hi)),
        Panels(panels.owner[rows], z, 0 * step, step, stride),
    )
