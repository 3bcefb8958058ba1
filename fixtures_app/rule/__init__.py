"""What counts as accepted, the gate, and the stored hashes. No Django here."""
