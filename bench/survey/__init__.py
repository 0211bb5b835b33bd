"""Every feature, through every interface, at three sizes. bench/run.py runs it."""
