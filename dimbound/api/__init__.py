"""One library function for each command."""
