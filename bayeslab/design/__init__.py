"""From a table and a formula to checked arrays of floats."""
