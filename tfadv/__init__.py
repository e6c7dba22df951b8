"""Learning from an adversary's reward."""
