"""From frames to people: decoding, detection, tracking, landmarks and the overlay."""
