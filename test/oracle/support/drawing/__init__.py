"""The parts that random_graphs.py draws from.

A function of a graph `g` and a tensor `x` adds an operator that reads `x`. It
returns None, and adds nothing, if `x` does not suit it.
"""
