"""Files in and out: exports, imports and contributions."""
