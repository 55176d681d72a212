"""`fastsal eval`: methods and saved maps, scored side by side."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from fastsal.cli import options
from fastsal.cli.console import Command, progress, say
from fastsal.errors import OptionError
from fastsal.files import write_atomically
from fastsal.methods import DEFAULT_METHOD, Method, get_method

_STDOUT = Path("-")


def _output(name: str, what: str) -> Callable[[Any], Any]:
    return click.option(
        name,
        type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
        is_flag=False,
        flag_value="-",
        metavar="[FILE]",
        help=f"Write {what} to FILE, or print it instead of the table.",
    )


@click.command("eval", cls=Command)
@click.argument("dataset", type=options.EXISTING_FOLDER, required=False)
@click.option(
    "-m",
    "--method",
    "methods",
    type=options.METHOD_NAME,
    multiple=True,
    help=f"A method to run. Repeat for more.  [default: {DEFAULT_METHOD}, unless --maps is given]",
)
@click.option(
    "--maps",
    type=options.EXISTING_FOLDER,
    multiple=True,
    help="A folder of saved maps. Repeat for more.",
)
@options.model
@click.option("--images", type=options.EXISTING_FOLDER, help="The folder of photos.")
@click.option("--masks", type=options.EXISTING_FOLDER, help="The folder of true masks.")
@click.option(
    "--normalize/--no-normalize",
    default=True,
    show_default=True,
    help="Stretch each map to the full range.",
)
@click.option("--beta2", default=0.3, show_default=True, help="Beta squared of F.")
@click.option("--weighted-beta2", default=1.0, show_default=True, help="Beta squared of wF.")
@_output("--json", "JSON with every score and curve")
@_output("--csv", "CSV with every score")
@_output("--markdown", "the table as Markdown")
@click.option("--per-image", is_flag=True, help="Give each image's scores in the JSON and the CSV.")
@click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a web page with plots and a gallery into this folder.",
)
@options.jobs
@options.overwrite
def command(
    dataset: Path | None,
    methods: tuple[str, ...],
    maps: tuple[Path, ...],
    model: Path | None,
    images: Path | None,
    masks: Path | None,
    normalize: bool,
    beta2: float,
    weighted_beta2: float,
    json: Path | None,
    csv: Path | None,
    markdown: Path | None,
    per_image: bool,
    report: Path | None,
    jobs: int | None,
    overwrite: bool,
) -> None:
    """Score methods and saved maps against true masks.

    DATASET has the folders images and masks, or a .png mask beside each .jpg. Unpaired and
    unreadable files are named and left out of every row, and the exit code is then 1.
    """
    from fastsal.datasets import find_dataset
    from fastsal.evaluation import tables
    from fastsal.evaluation.comparison import compare
    from fastsal.evaluation.scoring import Scoring

    outputs = [path for path in (json, csv, markdown) if path]
    if len(set(outputs)) < len(outputs):
        raise OptionError(
            "--json, --csv and --markdown cannot share a file, and one at most prints"
        )
    if per_image and not (json or csv):
        raise OptionError("--per-image needs --json or --csv")
    if report:
        from fastsal.evaluation.report import FILES, write_report

        outputs += [report / name for name in FILES]
    for path in outputs:
        if path != _STDOUT:
            options.refuse_to_replace(path, overwrite)

    comparison = compare(
        find_dataset(dataset, images=images, masks=masks),
        Scoring(normalize, beta2, weighted_beta2),
        methods=_configure(methods or (() if maps else (DEFAULT_METHOD,)), model),
        maps=maps,
        jobs=jobs,
        progress=progress,
    )
    for line in comparison.left_out:
        say(f"Left out: {line}")
    texts = {
        _STDOUT: tables.as_table,
        json: lambda result: tables.as_json(result, per_image=per_image),
        csv: lambda result: tables.as_csv(result, per_image=per_image),
        markdown: tables.as_markdown,
    }
    for output, render in texts.items():
        if output == _STDOUT:
            click.echo(tables.as_bytes(render(comparison)), nl=False)
        elif output:
            write_atomically(output, tables.as_bytes(render(comparison)))
    if report:
        write_report(comparison, report, title=(dataset or masks or report).resolve().name)
        say(f"Wrote {report / FILES[0]}")
    if comparison.left_out:
        click.get_current_context().exit(1)


def _configure(names: tuple[str, ...], model: Path | None) -> dict[str, Method]:
    """The methods by name, with `model` in the one that takes a model."""
    methods = {name: get_method(name) for name in names}
    if model:
        takers = [name for name, method in methods.items() if hasattr(method, "model")]
        if len(takers) != 1:
            raise OptionError("--model needs exactly one --method that takes a model")
        methods[takers[0]] = get_method(takers[0], model=model)
    return methods
