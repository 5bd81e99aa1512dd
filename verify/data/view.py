"""An analysis in words, for the terminal."""

from collections.abc import Iterator
from decimal import MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from verify.data.analysis import Analysis, Estimate
from verify.language.spelling import quoted


def source(analysis: Estimate) -> str:
    name = f"column {quoted(analysis.column)}" if analysis.column else "the observations"
    order = "in file order" if analysis.shuffle is None else f"shuffled with seed {analysis.shuffle}"
    return f"{name}, {order}"


def parts(found: Estimate, theorem: str, slacks: bool) -> Iterator[RenderableType]:
    """Users' text has its control codes escaped, and is to be printed without markup."""
    confidence = f"{(100 - 100 * Decimal(repr(found.alpha))).normalize():f}"
    if found.interval:
        yield Text(
            f"The mean is in {_outward(*found.interval)}, with {confidence}% confidence at every n at once.", "bold"
        )
    else:
        yield Text(f"The interval is empty from n = {found.empty_from}: every mean has been rejected.", "bold")
        yield f"That is evidence, at level {found.alpha:g}, that the mean is not constant along the data."
    if isinstance(found, Analysis):
        yield from _test(found)
    else:
        yield f"From {found.n:,} values in [{', '.join(found.bounds)}], by the {found.strategy} strategy."
    blank = f", without {found.blank_rows} blank" * bool(found.blank_rows)
    yield f"Data: {source(found)} (rows {found.rows[0]} to {found.rows[1]}{blank})."
    if found.shuffle is None:
        yield "Order matters: for rows that are sorted or grouped, use --shuffle SEED."
    if isinstance(found, Analysis):
        yield from _figures(found)
        yield from _slacks(found, theorem) if slacks else ()


def _outward(lower: float, upper: float) -> str:
    """To about three digits of the width."""
    unit = Decimal(1).scaleb(Decimal(upper - lower).adjusted() - 2)
    ends = zip((lower, upper), (ROUND_FLOOR, ROUND_CEILING), strict=True)
    return "[{:f}, {:f}]".format(*(Decimal(repr(end)).quantize(unit, way, Context(400)) for end, way in ends))


def _test(analysis: Analysis) -> Iterator[RenderableType]:
    crossing = analysis.first_crossing[analysis.strategy]
    outcome = "Not rejected" if crossing is None else f"Rejected at n = {crossing}"
    p = _p(analysis.log_p_value[analysis.strategy])
    yield Text(f"{outcome}: the {analysis.strategy} strategy gives p = {p} (alpha = {analysis.alpha:g}).", "bold")
    yield f"Tested: each value is in [{', '.join(analysis.bounds)}] and has mean {analysis.m0}, given those before it."


def _figures(analysis: Analysis) -> Iterator[RenderableType]:
    strategies = _table("strategy", "log-wealth", "regret", "anytime p", "reaches 1/alpha")
    for name, log_wealth in analysis.log_wealth.items():
        time = analysis.first_crossing[name]
        strategies.add_row(
            name + " (decides)" * (name == analysis.strategy),
            f"{log_wealth:z.4f}",
            f"{analysis.regret[name]:.4f}",
            _p(analysis.log_p_value[name]),
            "never" if time is None else f"n = {time}",
        )
    yield from ("", strategies, "")

    scaled = " (rescaled to [0, 1])" * (analysis.bounds != ("0", "1"))
    yield Text(f"n = {analysis.n}, S = {analysis.S:.8g}, V = {analysis.V:.8g}{scaled}")


def _slacks(analysis: Analysis, theorem: str) -> Iterator[RenderableType]:
    yield Text(f"{theorem}: branch {analysis.branch}")
    slacks = _table("bound", "slack")
    for name, slack in analysis.slack.items():
        slacks.add_row(name, "undefined" if slack is None else f"{slack:.4g}")
    yield from ("", slacks, "")
    yield Text("These are float64 figures, not verdicts. A slack of 0 is 0 to within rounding.", "dim")
    yield Text("To see a bound, run verify explain with its name.", "dim")


def _table(first: str, *figures: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(first, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _p(log_p: float) -> str:
    """A p-value, also below the range of float64."""
    return f"{Context(prec=3, Emin=MIN_EMIN).exp(Decimal(round(log_p, 12))):g}"
