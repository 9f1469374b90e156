"""`abandon`, `replace`, `resume`, `stop` and `clean`."""

from argparse import ArgumentParser, Namespace

from app.cli import here
from app.cli.common import emit, handle
from engine.store.database import Store
from engine.text import count


def abandon(parser: ArgumentParser) -> None:
    handle(parser, _abandon).add_argument("fleet")


def replace(parser: ArgumentParser) -> None:
    handle(parser, _replace).add_argument("fleet")


def resume(parser: ArgumentParser) -> None:
    handle(parser, _resume)
    parser.add_argument("--merged-by-me", action="store_true", help="lift a halt, exempting the commits that it named")
    parser.add_argument("--replace-lost", action="store_true", help="restart the lanes whose panes are gone")


def stop(parser: ArgumentParser) -> None:
    handle(parser, _stop).add_argument("--now", action="store_true", help="also close the lanes that are at work")


def clean(parser: ArgumentParser) -> None:
    handle(parser, _clean)


def _abandon(args: Namespace) -> None:
    with here.steering() as steering:
        steering.abandon(args.fleet)
    emit(args, {"abandoned": args.fleet}, f"{args.fleet} is abandoned. Its work is kept.")


def _replace(args: Namespace) -> None:
    with here.steering() as steering:
        steering.replace(args.fleet)
    emit(args, {"replaced": args.fleet}, f"{args.fleet} gets a new member.")


def _resume(args: Namespace) -> None:
    with here.steering() as steering:
        restarted = steering.resume(args.merged_by_me, args.replace_lost)
    said = "goes on" if restarted or args.merged_by_me else "already has its conductor"
    emit(args, {"run": steering.run, "restarted": restarted}, f"Run {steering.run} {said}.")


def _stop(args: Namespace) -> None:
    with here.steering() as steering:
        steering.stop(args.now)
        ended = steering.await_end_unless_at_work()
    said = "has ended" if ended else "ends once its lanes at work have finished; `stop --now` closes them"
    emit(args, {"run": steering.run, "ended": ended}, f"Run {steering.run} {said}. All work is kept.")


def _clean(args: Namespace) -> None:
    from engine.conduct import cleaning

    repository = here.repository()
    cleaned = cleaning.clean(Store(), repository)
    removed = [it.path for it in cleaned if not it.kept_because]
    kept = [{"path": it.path, "reason": it.kept_because} for it in cleaned if it.kept_because]
    lines = [f"Removed {count(len(removed), 'worktree')}.", *(f"Kept {it['path']}: {it['reason']}." for it in kept)]
    emit(args, {"removed": removed, "kept": kept}, "\n".join(lines))
