"""`verify data`: the paper's strategies and bounds on a file of observations."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from verify.cli.output import show
from verify.errors import InputError
from verify.reading import read_bytes

PLOTS = ("png", "svg", "pdf")
TWO_CORES = 200_000  # rows from which a second process repays its start
FILE_BYTES = 500_000_000


def data(
    file: Annotated[str, Argument(metavar="FILE", help="One number a line, CSV or TSV; - for standard input.")],
    m0: Annotated[str | None, Option("--m0", metavar="M", help="A mean to test, in the data's units.")] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column's name, or its number from 1.")] = None,
    bounds: Annotated[tuple[str, str], Option(metavar="LO HI", help="The range known in advance.")] = ("0", "1"),
    alpha: Annotated[str, Option(metavar="A", help="One less the confidence; the level of the test.")] = "0.05",
    strategy: Annotated[
        str,
        Option(metavar="NAME", help="The one that decides: uniform, robbins, oj, aggregate, or a prior of --claims."),
    ] = "robbins",
    claims: Annotated[Path | None, Option(metavar="FILE.toml", help="A document with priors of your own.")] = None,
    s0: Annotated[str, Option("--s0", metavar="S", help="The aggregate's share of the uniform mixture.")] = "1/2",
    shuffle: Annotated[int | None, Option(metavar="SEED", min=0, help="Take the rows in a random order.")] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row is a header, where that is unclear.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark, where that is unclear.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw it over time: .png, .svg or .pdf.")] = None,
    slacks: Annotated[
        bool, Option("--slacks", help="With --m0, show the slack of each of the paper's bounds.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Put an interval on the mean of bounded data, valid at every time, and test a mean."""
    from verify.audit import files
    from verify.audit.authorship import MAKER
    from verify.data import view
    from verify.data.analysis import Prefix, Run, estimate, sequence
    from verify.data.steps import Null, check_alpha
    from verify.data.table import read_column
    from verify.language.document import read_document
    from verify.language.unfold import settled
    from verify.paper import paper
    from verify.wealth.path import check_s0, shown
    from verify.wealth.soundness import check_everywhere, check_prior

    null = Null.centred(bounds) if m0 is None else Null(m0, bounds)
    if slacks and m0 is None:
        raise InputError("--slacks needs --m0")
    level, share, theory = check_alpha(alpha), check_s0(s0), read_document(paper(), claims)
    if strategy not in theory.strategies:
        raise InputError(f"unknown strategy {shown(strategy)}: choose one of {', '.join(theory.strategies)}")
    for name in theory.strategies.keys() - paper().strategies.keys():
        check_prior(settled(theory.strategies[name].prior, {}), null.m0)
    if strategy not in paper().strategies:
        check_everywhere(settled(theory.strategies[strategy].prior, {}))
    if plot is not None:
        if plot.suffix[1:].lower() not in PLOTS:
            raise InputError(f"cannot draw {plot}: the name must end in .png, .svg or .pdf")
        if plot.resolve() == Path(file).resolve():
            raise InputError(f"the plot would overwrite the data in {file}")
        files.check_places({plot: "plot"})

    observed = read_column(read_bytes(file, FILE_BYTES, "data file", stdin=True), null, column, header, decimal)
    observed = observed if shuffle is None else observed.shuffled(shuffle)
    tests: list[tuple[Run, list[Prefix]]] = []

    def test() -> None:
        run = Run(theory, observed, share)
        tests.append((run, list(run.prefixes(many=plot is not None, slacks=slacks or as_json or plot is not None))))

    interval = partial(sequence, theory, observed.steps, null, strategy, level, share)
    if m0 is not None and len(observed.steps) > TWO_CORES:
        from verify.audit.workers import Workers

        (ends,) = Workers(fork=True).run([interval], meanwhile=test)
    else:
        ends = interval()
        if m0 is not None:
            test()
    found = estimate(observed, ends, shuffle=shuffle, alpha=float(level), s0=float(share), strategy=strategy)
    for run, prefixes in tests:
        found = run.analysis(prefixes[-1], found, level)
    if plot is not None:
        from verify.data.plot import draw

        files.write({plot: ("plot", draw(found, ends, next(iter(tests), None), plot.suffix[1:].lower(), MAKER))})
    if as_json:
        # Written again in ASCII, so that a column's name cannot hold a control code.
        show(json.dumps(json.loads(files.encode(found)), indent=1))
    else:
        show(*view.parts(found, theory.branches[0], slacks))
