"""The instructor's side of the kit. Workers import this package, so it imports nothing."""
