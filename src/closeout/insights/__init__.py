"""Cost, calibration and skill candidates."""
