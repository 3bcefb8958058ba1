"""Taking fixtures along when their builder, its parameters or its classes are renamed."""
