"""From ink to formations, static strokes, knots and endings."""
