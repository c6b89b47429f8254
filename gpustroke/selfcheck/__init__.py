"""Shows that an installation works: `doctor` and `demo`."""
