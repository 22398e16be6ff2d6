"""What the tests start: the product, and real programs beside it. Everything listens on loopback only."""
