"""`land`: the fleet that merges."""

from argparse import ArgumentParser

from app.cli.bundled import command_fleet
from engine.fleets.lander.lane import probe, run_lane


def land(parser: ArgumentParser) -> None:
    command_fleet(parser, probe, run_lane)
