"""Which old thing is which new thing. `pairing` decides; the others describe one kind of thing."""
