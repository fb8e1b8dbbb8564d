"""Load curricula and assignments, and generate cases, skeletons and sample submissions."""
