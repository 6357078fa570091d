"""The sensors in the catalogue, and the files that are made for them."""

from sympy import Symbol

import symwiener as sw
from derivations._page import BANNER, Sensor, page
from symwiener.model.latex import to_latex

SENSORS = (
    Sensor(
        "linear",
        "Linear sensor",
        "x",
        "The yardstick. The two noises merge into one, so the variance says nothing about m, and "
        "least squares is already the best estimator.",
    ),
    Sensor(
        "square",
        "Square",
        "x**2",
        "A power detector. It is even, so a zero-mean input leaves no trace in a linear model: the "
        "BLA is zero, although the mean and the variance both depend on m.",
    ),
    Sensor(
        "half_square",
        "Half square",
        "x**2/2",
        "The quadratic sensor of Wahlberg and Ljung (2018). Its slope is one at m = 1, where it "
        "can be compared with the linear sensor.",
    ),
    Sensor(
        "cube",
        "Cube",
        "x**3",
        "The example of Wahlberg, Welsh and Ljung (2015). Under a Gaussian input the BLA is a "
        "multiple of G. Under a uniform one it is not.",
    ),
    Sensor(
        "third_cube",
        "Third of a cube",
        "x**3/3",
        "The cubic sensor of Wahlberg and Ljung (2018). Its output has heavy tails, so a Gaussian "
        "criterion is much less accurate than its information suggests.",
    ),
    Sensor(
        "weak_cubic",
        "Linear with a cubic term",
        "x + a*x**3",
        "The first departure from linearity in a symmetric sensor: it stiffens for a > 0 and "
        "softens for a < 0.",
    ),
    Sensor(
        "cubic",
        "General cubic",
        "poly(x, 3)",
        "A calibration curve with four free coefficients. Only the odd ones reach the BLA, and "
        "only the mean holds the constant.",
    ),
    Sensor(
        "fifth_power",
        "Fifth power",
        "x**5",
        "The first power whose BLA needs the input's sixth cumulant, and whose variance needs the "
        "tenth moment of the noise.",
    ),
    Sensor(
        "saturation",
        "Saturation",
        "sat(x, a)",
        "Linear between −a and a, and flat outside. Noise rounds the corners, so some information "
        "about m survives beyond the limits.",
    ),
    Sensor(
        "dead_zone",
        "Dead zone",
        "deadzone(x, a)",
        "Zero between −a and a, with unit slope outside. It is x minus the saturation, so their "
        "means add up to m, and their Bussgang gains to one.",
    ),
    Sensor(
        "rectifier",
        "Rectifier",
        "relu(x)",
        "The positive part of x. Half of a symmetric signal passes, so the BLA is half of G "
        "whatever the noise.",
    ),
    Sensor(
        "relay",
        "Relay",
        "sign(x)",
        "A one-bit sensor. Without process noise it shows only the sign of m. The noise acts as "
        "dither, and makes the mean a smooth, invertible function of m.",
    ),
)

INDEX = """\
{banner}

# Derivations

Closed forms for the Wiener system y(t) = f(G(q) u(t) + v(t)) + e(t) with common sensors f, under
Gaussian and uniform inputs. Each page goes from the model through the moments to the information
and the best linear approximation (BLA), and for a polynomial on to the accuracy of the estimators.
Each module holds the main forms as NumPy functions, and can be copied into a project that has
neither symwiener nor SymPy.

| Sensor | f(x) | Bussgang's gain under a Gaussian input | Module |
|---|---|---|---|
{rows}

Here $\\sigma_z^2$ is the variance of the sensor's input, and Φ the standard normal distribution.

For another sensor, or other dynamics:

```sh
python -m symwiener derive --sensor "x + a*x**2" --dynamics "b/(q - p)" --format markdown
```

`python -m derivations` writes this folder again, and `python -m derivations --check` fails if it
is out of date. The sensors are listed in [_catalogue.py](_catalogue.py).
"""


def files() -> dict[str, str]:
    """The text of every generated file, by name."""
    texts = {"README.md": INDEX.format(banner=BANNER, rows="\n".join(map(_row, SENSORS)))}
    for sensor in SENSORS:
        texts[f"{sensor.name}.md"] = page(sensor)
        module = sw.export([sensor.gaussian, sensor.uniform], "python")
        texts[f"{sensor.name}.py"] = f"# Written by `python -m derivations`.\n# fmt: off\n{module}"
    return texts


def _row(sensor: Sensor) -> str:
    static = sw.Wiener("1", sensor.text, var_v=0)
    gain = sw.derive(static, sw.Gaussian(var="sigma_z**2")).bla_gain
    gain = gain.subs(Symbol("sigma_z"), Symbol("sigma_z", positive=True))
    cells = (
        f"[{sensor.title}]({sensor.name}.md)",
        f"${to_latex(sensor.model.sensor)}$",
        f"${to_latex(gain)}$",
        f"[{sensor.name}.py]({sensor.name}.py)",
    )
    return f"| {' | '.join(cells)} |"
