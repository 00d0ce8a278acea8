"""What fitting and sampling give back."""
