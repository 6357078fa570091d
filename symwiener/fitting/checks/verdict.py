"""The checks in words: what each failure points to, what to try, and how much it matters."""

from collections.abc import Sequence

from symwiener.fitting.checks.diagnosis import Agreement, Check

_SLIGHT, _GROSS = 0.99, 0.5  # shares of the variance of y that the model simulates
_OF_THE_NOISE = ("variance ratio", "whiteness")
_CAUSES = {
    "variance ratio": "The errors are not of the size that the noise variances predict. Leave "
    "those unknown.",
    "whiteness": "The errors are serially correlated. Add a pole or a delay, or give the noise a "
    "filter.",
    "input correlation": "The errors depend on the input, so the dynamics are incomplete. Add taps "
    "or poles, or change the delay.",
    "feedback": "The input follows the errors, as under feedback. Use a noise model that leaves "
    "them white, or open-loop data.",
    "sensor shape": "The errors depend on m, so the sensor's shape is wrong. Try another sensor, "
    "an offset, or poly(x, 5) to see the shape. After a step, a wrong delay looks the same.",
    "rail": "Outputs pile up at a rail of {value}, where y is clipped. Wrap the sensor in "
    "sat(…), or record a smaller signal.",
    "missing at extremes": "Outputs are missing only at the extremes, as past a converter's rail "
    "(OVER). Enter the rail's value and wrap the sensor in sat(…), or record a smaller signal.",
    "over-identification": "The auxiliary model is not matched. Add taps or poles, or try another "
    "sensor.",
    "held-out error": "The held-out errors have {value} times the expected variance. Fit data "
    "that cover the same range, or try a simpler model.",
}


def verdict(
    checks: Sequence[Check], training: Agreement, held_out: Agreement | None, *, has_faults: bool
) -> list[str]:
    failed = [check for check in checks if check.rejects]
    causes = [
        _CAUSES.get(one.name, "It fails {name}.").format(name=one.name, value=f"{one.value:.5g}")
        for one in failed
    ]
    if not failed:
        if has_faults:
            return ["These checks pass, but the fit has a fault: see above."]
        return ["No check rejects this model."]
    explained, data = training.explained, "fitted"
    # A low share says nothing if the errors are as expected: y may have hardly moved there.
    is_unexpected = any(check.name == "held-out error" for check in failed)
    if held_out and (is_unexpected or held_out.explained > min(explained, _SLIGHT)):
        explained, data = held_out.explained, "held-out"
    share = f"it simulates {explained:.1%} of the variance of the {data} output"
    if explained >= _SLIGHT:
        weight = f"The misfit is slight: {share}."
    elif not has_faults and all(check.name in _OF_THE_NOISE for check in failed):
        weight = f"The misfit may lie in the noise alone, which the intervals allow for: {share}."
    elif explained >= _GROSS:
        weight = f"The misfit matters, and may bias the estimates: {share}."
    else:
        weight = f"The misfit is gross, so do not use this model: {share}."
    return [f"The data reject this model. {weight}", *causes]
