"""The decision table and the item state machine."""
