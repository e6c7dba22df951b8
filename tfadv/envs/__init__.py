"""The bandit, and adapters for Gymnasium."""
