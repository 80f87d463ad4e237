"""One camera and one robot: visits, proposals and modes."""
