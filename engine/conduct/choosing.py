"""Reading a run's setup, and applying the operator's flags to it."""

from engine.conduct.options import RunOptions
from engine.conduct.view import Setup
from engine.config.load import load_config
from engine.config.model import Budget
from engine.errors import BAD_USAGE, UserError
from engine.hosts.git.repository import Repository
from engine.limits import MAX_SLOTS
from engine.plan.choices import fleets_named
from engine.plan.model import Choices


def read_setup(repository: Repository, options: RunOptions) -> Setup:
    """Everything that is read once. It changes nothing, so a refusal leaves no trace."""
    config = load_config(repository.root)
    base = repository.base(config.repo.base)
    selected = None if options.fleets is None else fleets_named(config.fleets, options.fleets)
    return Setup(
        root=repository.root,
        name=repository.name(),
        base_branch=base.branch,
        base=base.commit,
        behind=base.behind,
        config=config,
        choices=Choices(budget=retuned(config.budget, options), selected=selected),
        dry_run=options.dry_run,
    )


def retuned(budget: Budget, options: RunOptions) -> Budget:
    if (options.slots or 0) > MAX_SLOTS:
        raise UserError(f"--slots {options.slots} is above the limit of {MAX_SLOTS}.", exit_code=BAD_USAGE)
    return Budget(
        slots=options.slots or budget.slots,
        max_fleets=options.max_fleets or budget.max_fleets,
        wall_clock_s=options.wall_clock_s or budget.wall_clock_s,
    )


def fleets_to_probe(setup: Setup) -> list[str]:
    selected = setup.choices.selected
    return [fleet.name for fleet in setup.config.fleets if selected is None or fleet.name in selected]
