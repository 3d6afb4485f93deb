"""Linear chains over tags: partition function, marginals, entropy and best paths."""

from xlal.chain.chain import Chain, Posterior

__all__ = ["Chain", "Posterior"]
