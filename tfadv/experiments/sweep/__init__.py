"""Many runs of one training command, on this machine or on a Ray cluster."""
