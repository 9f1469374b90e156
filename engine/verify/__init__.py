"""Verdicts from artifacts: the evidence checks and the merge audit."""
