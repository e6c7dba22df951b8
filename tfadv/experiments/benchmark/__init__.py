"""`launch.benchmark`: times contenders in turns within one run, so that their ratios mean something."""
