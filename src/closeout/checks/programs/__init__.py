"""What is known about programs other than runners: wrappers, filters, readers and editors."""
