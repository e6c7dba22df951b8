"""What every system shares: Adam, devices, random streams, runs, logs and the driver."""
