"""Checks of the options that several commands have."""

from evorisk.errors import InputError


def check_share(option: str, share: float | None, example: float) -> None:
    if share is not None and not 0 < share < 1:
        raise InputError(
            f"{option} must be a share between 0 and 1, such as {example}, not {share}."
        )


def check_run(seed: int, threads: int | None) -> None:
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
    if threads is not None and threads < 1:
        raise InputError(f"--threads must be 1 or more, not {threads}.")


def check_validation(folds: int, holdout: float | None, *, optional: bool) -> None:
    if folds < 2 and not (optional and folds == 0):
        skip = ", or 0 to skip validation" * optional
        raise InputError(f"--folds must be 2 or more{skip}, not {folds}.")
    check_share("--holdout", holdout, 0.25)


def check_runs(runs: int) -> None:
    if runs < 1:
        raise InputError(f"--runs must be 1 or more, not {runs}.")
