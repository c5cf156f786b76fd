"""One folder per host: installer, live adapter, log reader."""
