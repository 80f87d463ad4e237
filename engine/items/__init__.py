"""What a customer holds up: its recent crops, its barcode, and failing that its name."""
