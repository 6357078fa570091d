"""Redraw the pictures in this folder."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

import symwiener as sw


def overview() -> plt.Figure:
    """The 2015 example: the sensor, and three estimators under their predicted densities."""
    model = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
    law, truth = sw.Gaussian(var="1/3"), {"theta": 0.5}
    titles = {"ml": "Exact likelihood", "ii": "Indirect inference", "oe": "Output error"}
    study = sw.monte_carlo(model, truth, input=law, n=1000, runs=1000, methods=list(titles), rng=0)
    u, y = sw.simulate(model, truth, input=law, n=600, rng=0)

    figure, axes = plt.subplots(
        1, 4, figsize=(10, 2.9), width_ratios=[1.45, 1, 1, 1], layout="constrained"
    )
    m = np.convolve(u, [truth["theta"], 1], "valid")
    axes[0].plot(m, y[1:], ".", color="0.2", alpha=0.5, markersize=4, markeredgewidth=0)
    sw.plots.sensor(model, over={"m": (-1.5, 1.5)}, ax=axes[0])
    axes[0].set(xlim=(-1.5, 1.5), ylim=(-13, 13))
    sw.plots.study(study, axes=axes[1:])
    names = ["1000 fits", "predicted", "truth"]
    handles = [*axes[1].patches, *axes[1].lines]
    axes[1].legend(handles, names, frameon=False, fontsize="small", handlelength=1.4)
    for ax, title in zip(axes, ["y = (m + v)³ + e", *titles.values()], strict=True):
        ax.set_title(title, loc="left", fontsize="medium")
        ax.spines[["top", "right"]].set_visible(False)
    return figure


def fit() -> plt.Figure:
    """Two experiments behind a saturation, the first with a gap."""
    model = sw.Wiener("(b1*q + b2)/(q**2 + a1*q + a2)", "sat(x, -1, 1.5)")
    truth = {"a1": -1.6, "a2": 0.75, "b1": 0.1, "b2": 0.08, "sigma_v": 0.2, "sigma_e": 0.05}
    u, y = sw.simulate(model, truth, input=sw.Gaussian(var=3), n=300, rng=0)
    y[40:55] = np.nan
    return sw.fit(model, [u[:140], u[160:]], [y[:140], y[160:]], dt=0.1).plot()[0].figure


if __name__ == "__main__":
    plt.switch_backend("agg")
    for draw in (overview, fit):
        figure = draw()
        figure.set_dpi(130)
        figure.canvas.draw()
        image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
        palette = image.quantize(128, Image.Quantize.MAXCOVERAGE)
        palette.save(Path(__file__).with_name(f"{draw.__name__}.png"), optimize=True)
