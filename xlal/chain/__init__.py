"""Linear chains over tags: partition function, marginals and best path."""

from xlal.chain.chain import Chain, Posterior

__all__ = ["Chain", "Posterior"]
