"""`checks`: the trust fleet."""

from argparse import ArgumentParser

from app.cli.bundled import command_fleet
from engine.fleets.checks import probe, run_lane


def checks(parser: ArgumentParser) -> None:
    command_fleet(parser, probe, run_lane)
