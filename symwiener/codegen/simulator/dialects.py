"""How each language spells a simulator's statements, and what it puts around them."""

from typing import ClassVar

from symwiener.codegen import c, matlab, python
from symwiener.codegen.simulator.writer import Writer, block

_INDENT = " " * 12


class CWriter(Writer):
    language = c.C
    spelling: ClassVar = {
        "comment": "//",
        "let": "const double {} = {};",
        "set": "{} = {};",
        "fill": "for (long k = 0; k < {1}; k++) {0}[k] = {2};",
        "field": "state->{}",
        "cell": "{}[{}]",
        "modulo": "({}) % {}",
        "number": "{}",
        "call": "sw_{}({})",
        "curve": "static double sw_{}(double {})\n{{\n{}    return {};\n}}",
        "break": f"\n{_INDENT}",
    }

    def source(self) -> str:
        arrays = dict(self.arrays())
        fields = [f"double {name}[{size}];" for name, size in arrays.items()]
        fields += [f"long now{name[4:]};" for name in arrays if name.startswith("past")]
        unused = [] if fields else ["(void)state;"]
        parts = [
            self.header(
                "sw_init sets the steady state at the inputs u. sw_step takes one sample's inputs "
                "and returns the mean of y at that sample."
            ),
            "#include <math.h>",
            f"typedef struct {{\n{block(fields or ['char unused;'])}}} sw_state;",
            *c.support(self.simulator.listing),
            *self.curves(),
            "void sw_init(sw_state *state, const double u[])\n"
            f"{{\n{block([*self.init()] or [*unused, '(void)u;'])}}}",
            "double sw_step(sw_state *state, const double u[])\n"
            f"{{\n{block([*unused, *self.step()])}    return sw_mean(m);\n}}",
        ]
        return "\n\n".join(parts) + "\n"


class PythonWriter(Writer):
    language = python.PYTHON
    spelling: ClassVar = {
        "comment": "#",
        "let": "{} = {}",
        "set": "{} = {}",
        "fill": "{0}[:] = {2}",
        "field": 'state["{}"]',
        "cell": "{}[{}]",
        "modulo": "({}) % {}",
        "number": "np.float64({})",  # which divides by zero as C does
        "call": "_{}({})",
        "curve": '@np.errstate(all="ignore")\ndef _{}({}):\n{}    return np.float64({})',
        "break": f"\n{_INDENT}",
    }

    def source(self) -> str:
        listing = self.simulator.listing
        inputs = f"u = np.asarray(u, float).reshape({len(self.simulator.paths)})"
        arrays = ", ".join(f'"{name}": np.zeros({size})' for name, size in self.arrays())
        init = ['"""The steady state at the inputs u."""', inputs, f"state = {{{arrays}}}"]
        step = ['"""The mean of y for one sample\'s inputs. The state changes in place."""', inputs]
        parts = [
            self.header("state = init(u), and then y = step(state, u) for each sample.")
            + f"\n\n{python.imports(listing)}",
            *python.support(listing),
            *self.curves(),
            f"def init(u):\n{block([*init, *self.init()])}    return state",
            f"def step(state, u):\n{block([*step, *self.step()])}    return float(_mean(m))",
        ]
        return python.joined(parts)


class MatlabWriter(Writer):
    language, origin = matlab.MATLAB, 1
    spelling: ClassVar = {
        "comment": "%",
        "let": "{} = {};",
        "set": "{} = {};",
        "fill": "{0}(:) = {2};",
        "field": "state.{}",
        "cell": "{}({})",
        "modulo": "mod({}, {})",
        "number": "{}",
        "call": "sw_{}({})",
        "curve": "function out = sw_{}({})\n{}    out = {};\nend",
        "break": f" ...\n{_INDENT}",
    }

    def source(self) -> str:
        inputs = f"u = reshape(double(u), 1, {len(self.simulator.paths)});"
        arrays = [f"state.{name} = zeros(1, {size});" for name, size in self.arrays()]
        init = [inputs, "state = struct();", *arrays, *self.init()]
        parts = [
            self.header(
                "Run this script. Then state = sw.init(u) is the steady state at the inputs u, and "
                "[y, state] = sw.step(state, u) takes one sample."
            ),
            "sw = struct();\nsw.init = @sw_init;\nsw.step = @sw_step;",
            f"function state = sw_init(u)\n{block(init)}end",
            "function [y, state] = sw_step(state, u)\n"
            f"{block([inputs, *self.step(), 'y = sw_mean(m);'])}end",
            *self.curves(),
            *matlab.support(self.simulator.listing),
        ]
        return matlab.joined(parts)


DIALECTS: dict[str, type[Writer]] = {"c": CWriter, "python": PythonWriter, "matlab": MatlabWriter}
