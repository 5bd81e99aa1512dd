"""`verify data`: the paper's strategies and bounds on a file of observations."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from verify.cli.output import show
from verify.errors import InputError
from verify.reading import read_bytes

PLOTS = ("png", "svg", "pdf")
FILE_BYTES = 500_000_000


def data(
    file: Annotated[str, Argument(metavar="FILE", help="One number a line, CSV or TSV; - for standard input.")],
    m0: Annotated[str, Option("--m0", metavar="M", help="The mean under the null, in the data's units.")],
    column: Annotated[str | None, Option(metavar="NAME", help="The column's name, or its number from 1.")] = None,
    bounds: Annotated[tuple[str, str], Option(metavar="LO HI", help="The range known in advance.")] = ("0", "1"),
    alpha: Annotated[str, Option(metavar="A", help="The level of the test.")] = "0.05",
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
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw wealth and regret: .png, .svg or .pdf.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Test the mean of bounded data, and try the paper's bounds on it."""
    from verify.audit import files
    from verify.audit.authorship import MAKER
    from verify.data import view
    from verify.data.analysis import Run, check_alpha
    from verify.data.steps import Null
    from verify.data.table import read_column
    from verify.language.document import read_document
    from verify.language.unfold import settled
    from verify.paper import paper
    from verify.wealth.path import check_s0, shown
    from verify.wealth.soundness import check_prior

    null, level, share, theory = Null(m0, bounds), check_alpha(alpha), check_s0(s0), read_document(paper(), claims)
    if strategy not in theory.strategies:
        raise InputError(f"unknown strategy {shown(strategy)}: choose one of {', '.join(theory.strategies)}")
    for name in theory.strategies.keys() - paper().strategies.keys():
        check_prior(settled(theory.strategies[name].prior, {}), null.m0)
    if plot is not None:
        if plot.suffix[1:].lower() not in PLOTS:
            raise InputError(f"cannot draw {plot}: the name must end in .png, .svg or .pdf")
        if plot.resolve() == Path(file).resolve():
            raise InputError(f"the plot would overwrite the data in {file}")
        files.check_places({plot: "plot"})

    observed = read_column(read_bytes(file, FILE_BYTES, "data file", stdin=True), null, column, header, decimal)
    run = Run(theory, observed, null, share, shuffle)
    prefixes = list(run.prefixes(many=plot is not None))
    analysis = run.analysis(prefixes[-1], strategy, level)
    if plot is not None:
        from verify.data.plot import draw

        files.write({plot: ("plot", draw(run, prefixes, analysis, plot.suffix[1:].lower(), MAKER))})
    if as_json:
        # Written again in ASCII, so that a column's name cannot hold a control code.
        show(json.dumps(json.loads(files.encode(analysis)), indent=1))
    else:
        show(*view.parts(analysis, theory.branches[0]))
