"""Sweeps: training and scoring a model for each combination of dimension and seed."""
