"""Measures reckon beside its peers and floors: the program behind tools/bench."""
