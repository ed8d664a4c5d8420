"""Small TOSA graphs, and what the specification says that they compute."""
