"""The review app: local web pages on which an instructor reviews marks and makes decisions."""
