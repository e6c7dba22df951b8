"""The episodic loop, evaluation, replay and the actor-critic."""
