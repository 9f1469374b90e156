"""`make bench`: each module measures some rows, beside their comparisons."""
