"""The conductor: probing, the dispatch rules, and the loop that performs their effects."""
