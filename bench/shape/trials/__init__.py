"""Scenes with known answers, and the judging of matches. The tests use these too."""
