"""Gives a test a Kubernetes API of its own, served by reckon."""

from reckon.cluster import Cluster, ReckonError

__all__ = ["Cluster", "ReckonError"]
