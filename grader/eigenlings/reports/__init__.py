"""Render final marks as sheets, a page for the class, and a page for each student."""
