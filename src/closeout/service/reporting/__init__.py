"""What the ledger can tell afterwards."""
