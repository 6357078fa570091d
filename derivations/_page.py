"""One sensor's page. The prose is fixed, and every formula and number in it is derived."""

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Expr, Symbol, count_ops, factorial2, oo

import symwiener as sw
from symwiener.codegen.document import aligned
from symwiener.codegen.markdown import display
from symwiener.display.equations import Sheet
from symwiener.forms.derivation import Forms
from symwiener.forms.names import FormName
from symwiener.forms.short import equations
from symwiener.model.statement import model_lines
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.symbolic.pieces import split
from symwiener.symbolic.textbook import labelled_forms

BANNER = "<!-- Written by `python -m derivations`. Edit _page.py or _catalogue.py instead. -->"
MAX_OPERATIONS = 400  # a longer covariance is left to the module
# The example of the 2015 paper, with values for the sensors' own parameters.
EXAMPLE = {"theta": 0.5, "sigma_u": 3**-0.5, "sigma_v": 0.2**0.5, "sigma_e": 0.1**0.5}
SETTINGS = {"a": 0.5, "c0": 0.0, "c1": 1.0, "c2": 0.5, "c3": 0.25}


@dataclass(frozen=True)
class Sensor:
    name: str
    title: str
    text: str
    remark: str

    @property
    def model(self) -> Wiener:
        return sw.Wiener("theta + q**-1", self.text)

    @property
    def gaussian(self) -> Forms:
        return sw.derive(self.model, sw.Gaussian())

    @property
    def uniform(self) -> Forms:
        return sw.derive(self.model, sw.Uniform())


def page(sensor: Sensor) -> str:
    writer = _Page(sensor)
    steps = {
        "The model": writer.model,
        "Averaging over the noise": writer.expansion if writer.series else writer.pieces,
        "The moments of one sample": writer.moments,
        "Information": writer.information,
        "The best linear approximation": writer.bla,
        **({"Accuracy": writer.accuracy} if writer.series else {}),
        "In numbers": writer.numbers,
    }
    parts = [BANNER, f"# {sensor.title}", sensor.remark]
    for number, (title, step) in enumerate(steps.items(), start=1):
        parts += [f"## {number}. {title}", *step()]
    return "\n\n".join([*parts, "[All sensors](README.md)"]) + "\n"


class _Page:
    def __init__(self, sensor: Sensor) -> None:
        self.sensor, self.f = sensor, sensor.model.sensor
        self.sheet = Sheet(sensor.model.parameters, sensor.gaussian.symbols)
        self.series = taylor_coefficients(self.f, m)

    def show(self, *names: str, forms: Forms | None = None) -> str:
        forms = forms or self.sensor.gaussian
        found = [one for name in names for one in equations(self.sheet, forms, FormName.of(name))]
        return display(self.sheet.rows(found))

    def model(self) -> Iterator[str]:
        yield display(aligned(model_lines(self.sensor.model, self.sheet.latex)))
        yield (
            "The noises are white and independent. Given m, one sample does not depend on the "
            "dynamics or on the input, so the forms in m below hold for any G."
        )

    def expansion(self) -> Iterator[str]:
        latex, sigma = self.sheet.latex, Symbol("sigma_v")
        yield "The sensor is a polynomial, so its expansion about m ends:"
        terms = [latex(c * Symbol("v") ** k) for k, c in enumerate(self.series) if c != 0]
        yield display([f"f(m + v) &= {' + '.join(terms)}"])
        yield (
            "Each moment of y is then a polynomial in v, averaged term by term. Odd powers of v "
            "average to zero. The mean and the variance need these even ones:"
        )
        orders = range(2, 2 * len(self.series) - 1, 2)
        values = {n: latex(factorial2(n - 1) * sigma**n) for n in orders}
        yield display([rf"\mathrm{{E}}[v^{{{n}}}] &= {value}" for n, value in values.items()])

    def pieces(self) -> Iterator[str]:
        latex = self.sheet.latex

        def edge(at: Expr) -> str:
            return latex(at if at in (oo, -oo) else (at - m) / Symbol("sigma_v"))

        yield (
            "The sensor is a polynomial on each piece. Write v as a multiple of a standard normal "
            "w, so that each piece is an interval of w:"
        )
        rows = ["| x from | to | f(x) | w from | to |", "|---|---|---|---|---|"]
        for lower, upper, formula in split(self.f).intervals():
            cells = (latex(lower), latex(upper), latex(formula), edge(lower), edge(upper))
            rows.append("| " + " | ".join(f"${cell}$" for cell in cells) + " |")
        yield "\n".join(rows)
        yield (
            "Each moment of y is a sum, over the pieces, of partial moments of w. With the "
            "standard normal density φ and distribution Φ, integration by parts gives them all:"
        )
        yield display(
            [
                r"I_n &= \int_l^r w^n \varphi(w) ~dw",
                r"I_0 &= \Phi(r) - \Phi(l)",
                r"I_1 &= \varphi(l) - \varphi(r)",
                r"I_n &= (n - 1) I_{n - 2} + l^{n - 1} \varphi(l) - r^{n - 1} \varphi(r)",
            ]
        )

    def moments(self) -> Iterator[str]:
        yield "The mean μ is the average of f(m + v):"
        yield self.show("mean")
        if self.series:
            yield "With m = θ u(t) + u(t − 1), it is the best predictor of y from the input:"
            yield self.show("predictor")
        if self.series:
            yield "The variance C is the average of (f − μ)², plus the variance of e:"
        else:
            yield "The variance C is the average of f², less μ², plus the variance of e:"
        yield self.show("variance")
        yield "The third and fourth central moments tell how far y is from Gaussian:"
        yield self.show("third_moment", "fourth_moment")

    def information(self) -> Iterator[str]:
        yield (
            "A Gaussian criterion learns about m from the slopes of both the mean and the "
            "variance. From N samples its estimate has the variance γ/(N · FIM), where γ corrects "
            "for the kurtosis and the skew that it ignores:"
        )
        yield display(
            [
                r"\mathrm{FIM} &= \frac{\mu'^2}{C} + \frac{C'^2}{2 C^2}",
                r"\kappa &= \frac{M_4 - C^2}{2 C^2}",
                r"\gamma &= \frac{1}{\mathrm{FIM}} \left(\frac{\mu'^2}{C}"
                r" + \kappa \frac{C'^2}{2 C^2} + \frac{\mu' C' M_3}{C^3}\right)",
            ]
        )
        if self.series:
            yield "For this sensor:"
            yield self.show("fim", "kappa", "gamma")
            return
        yield "All that these still need is the two slopes:"
        forms = labelled_forms(self.sensor.model)
        names = ("mean_slope", "variance_slope")
        yield display(
            [
                row
                for n in names
                for row in self.sheet.rows(self.sheet.equations(n, forms.definition(n)))
            ]
        )

    def bla(self) -> Iterator[str]:
        gaussian, uniform = self.sensor.gaussian, self.sensor.uniform
        yield "For a white input, the regression of y(t) on u(t) and u(t − 1) converges to"
        yield display([r"\beta_k &= \mathrm{E}[u(t + 1 - k) ~\mu(m(t))] / \sigma_u^2"])
        yield "### Gaussian input"
        yield (
            "The sensor's input z = m + v is Gaussian too. By Bussgang's theorem β is then the "
            "impulse response (θ, 1) times a single gain, the average slope of the sensor:"
        )
        yield self.show("bla_gain", "bla") if self.series else self.show("bla_gain")
        yield from self.covariance(gaussian)
        yield "### Uniform input"
        if not uniform.averaged.is_closed("bla"):
            yield (
                "Now z is not Gaussian, and symwiener has no closed form for β. It takes the "
                "average above numerically, as in the table below."
            )
            return
        yield "Each higher cumulant of the input adds a term in a higher power of the tap g:"
        yield display(
            [
                r"\beta_k &= \sum_{j \ge 1} \frac{\mathrm{cum}_{j + 1}(u)}{\sigma_u^2}"
                r" \frac{g_k^j}{j!} \mathrm{E} f^{(j)}(z)"
            ]
        )
        fourth, sixth = (self.sheet.latex(sw.Uniform().unit_cumulant(r)) for r in (4, 6))
        yield (
            "The odd cumulants of a uniform law are zero. At unit variance the fourth is "
            f"${fourth}$ and the sixth is ${sixth}$, so"
        )
        yield self.show("bla", forms=uniform)
        yield from self.covariance(uniform)

    def covariance(self, forms: Forms) -> Iterator[str]:
        if forms.averaged.is_closed("bla_cov") and count_ops(forms.bla_cov) <= MAX_OPERATIONS:
            yield "The regression's estimate from N samples has the covariance Σ/N, where"
            yield self.show("bla_cov", forms=forms)

    def accuracy(self) -> Iterator[str]:
        yield (
            "Let θ be estimated from N samples of a Gaussian input, with all else known. "
            "Unweighted prediction errors give"
        )
        yield self.show("asymptotic_cov:pem-unweighted")
        yield "Weighting each error by 1/C(m) never does worse:"
        yield self.show("asymptotic_cov:pem")
        if self.sensor.gaussian.bla_gain == 0:
            yield "The BLA is zero, so indirect inference through it cannot find θ."
        else:
            yield "Indirect inference on β₁ alone gives"
            yield self.show("asymptotic_cov:ii-zero")
            if count_ops(self.sensor.gaussian.asymptotic_cov("ii")) <= MAX_OPERATIONS:
                yield "On both coefficients, weighted by the inverse of Σ, it gives"
                yield self.show("asymptotic_cov:ii")
        yield "The output error ignores v. To second order in v, its estimate is off by"
        yield self.show("asymptotic_bias:oe")

    def numbers(self) -> Iterator[str]:
        name, gaussian = self.sensor.name, self.sensor.gaussian
        own = {key: value for key, value in SETTINGS.items() if key in gaussian.symbols}
        values = EXAMPLE | own
        settings = "".join(f", {key} = {value:g}" for key, value in own.items())
        yield f"With θ = 0.5{settings}, and the variances 1/3 for u, 0.2 for v and 0.1 for e:"
        columns = ("mean", "variance", "third_moment", "fim", "kappa", "gamma")
        rows = ["| m | μ | C | M₃ | FIM | κ | γ |", "|" + "---:|" * 7]
        for level in (0.25, 0.5, 1, 2):
            rows.append(_row(level, [gaussian.lambdify(c)(m=level, **values) for c in columns]))
        yield "\n".join(rows)
        rows = ["| Input | β₁ | β₂ |", "|---|---:|---:|"]
        for law, forms in (("Gaussian", gaussian), ("Uniform", self.sensor.uniform)):
            rows.append(_row(law, forms.lambdify("bla")(**values).ravel()))
        yield "\n".join(rows)
        yield f"[{name}.py]({name}.py) has every closed form as a NumPy function:"
        arguments = "".join(f"{key}={value:g}, " for key, value in own.items())
        yield (
            f"```python\nfrom derivations import {name}\n\n"
            f"{name}.fim(m=[0.5, 1.0], {arguments}sigma_v=0.2**0.5, sigma_e=0.1**0.5)\n```"
        )


def _row(label: object, numbers: list[float]) -> str:
    cells = (f"{round(float(number), 3) + 0.0:.3f}".replace("-", "−") for number in numbers)
    return f"| {label} | {' | '.join(cells)} |"
