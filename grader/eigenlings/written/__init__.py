"""Find students' written answers, show them to markers, and read the markers' marks."""
